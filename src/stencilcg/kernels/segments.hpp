#pragma once

#include "stencilcg/kernels/layout.hpp"
#include "stencilcg/kernels/loop_hints.hpp"
#include "stencilcg/patch.hpp"

namespace stencilcg {

/// Cuts the cells `k` of each column of `patch` into pieces, and calls `function(i, j, Interval k)`
/// for the one with a given number.
template <class Function, class Result = void>
struct SegmentVisitor {
  // A GPU thread takes one cell; a CPU thread takes many for each division.
  static constexpr Index length = on_gpu ? 1 : 512;

  Patch patch;
  Interval k;
  Function function;
  Index per_column = divide_up(k.size(), length);

  [[nodiscard]] Index count() const { return patch.columns() * per_column; }

  STENCILCG_FLATTEN KOKKOS_FUNCTION Result operator()(Index segment) const {
    const auto [i, j] = patch.column(segment / per_column);
    const Index first = k.begin + segment % per_column * length;
    // Known to be one cell, a segment costs a GPU no loop.
    const bool whole = length == 1 || first + length < k.end;
    return function(i, j, Interval{first, whole ? first + length : k.end});
  }
};

/// Visits all those pieces in parallel. It serves work that no kernel can do, such as that between
/// two layouts, and the checks that must share nothing with the kernels.
template <class Function>
void for_each_segment(const ExecutionSpace& space, const char* label, const Patch& patch,
                      const Interval& k, const Function& function) {
  const SegmentVisitor<Function> visitor{patch, k, function};
  Kokkos::parallel_for(label, RangePolicy(space, 0, visitor.count()), visitor);
}

}  // namespace stencilcg
