#pragma once

#include "stencilcg/grid/layout.hpp"
#include "stencilcg/grid/patch.hpp"

namespace stencilcg {

/// Calls `function(i, j, Interval k)` in parallel for pieces that make up the cells `k` of each
/// column of `patch`. It serves work that no sweep can do, such as that between two layouts.
template <class Function>
void for_each_segment(const ExecutionSpace& space, const char* label, const Patch& patch,
                      const Interval& k, const Function& function) {
  // A GPU thread takes one cell; a CPU thread takes many for each division.
  constexpr Index length = on_gpu ? 1 : 512;
  const Index per_column = divide_up(k.size(), length);
  Kokkos::parallel_for(
      label, RangePolicy(space, 0, patch.columns() * per_column), KOKKOS_LAMBDA(Index segment) {
        const auto [i, j] = patch.column(segment / per_column);
        const Index first = k.begin + segment % per_column * length;
        function(i, j, Interval{first, first + length < k.end ? first + length : k.end});
      });
}

}  // namespace stencilcg
