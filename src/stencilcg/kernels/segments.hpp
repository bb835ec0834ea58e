#pragma once

#include <algorithm>

#include "stencilcg/kernels/layout.hpp"
#include "stencilcg/kernels/loop_hints.hpp"
#include "stencilcg/patch.hpp"

namespace stencilcg {

/// Cuts the cells `k` of each column of `patch` into pieces, and calls `function(i, j, Interval k)`
/// for those of the task with a given number. It joins their results with +=.
template <class Function, class Result = void>
struct SegmentVisitor {
  static constexpr Index length = on_gpu ? 1 : 512;

  Patch patch;
  Interval k;
  Function function;
  Index per_column = tasks_per_column(patch.columns(), k.size());
  int rounds = per_column > 0 ? static_cast<int>(k.size() / per_column) : 0;

  /// Finding its column takes a task two divisions, so it should have many cells. On a GPU they lie
  /// apart, so that neighbouring threads read neighbouring cells.
  static Index tasks_per_column(Index columns, Index cells) {
    if (!on_gpu) return divide_up(cells, length);
    const Index cells_per_thread = std::clamp<Index>(columns * cells >> 19, 1, 8);
    return std::min(cells, round_up(divide_up(cells, cells_per_thread), 16));
  }

  [[nodiscard]] Index count() const { return patch.columns() * per_column; }

  STENCILCG_FLATTEN KOKKOS_FUNCTION Result operator()(Index task) const {
    const auto [i, j] = patch.column(task / per_column);
    const Index first = k.begin + task % per_column * length;
    if constexpr (!on_gpu) {
      return function(i, j, Interval{first, first + length < k.end ? first + length : k.end});
    } else {
      // With a count known beforehand, nvcc has the loads of several cells under way together.
      const int cells = first + rounds * per_column < k.end ? rounds + 1 : rounds;
      const auto cell = [&](int n) {
        return Interval{first + n * per_column, first + n * per_column + 1};
      };
      if constexpr (std::is_void_v<Result>) {
        for (int n = 0; n < cells; ++n) function(i, j, cell(n));
      } else {
        Result result;
        for (int n = 0; n < cells; ++n) result += function(i, j, cell(n));
        return result;
      }
    }
  }
};

/// Visits all those pieces in parallel. It serves work that no kernel can do, such as that between
/// two layouts, and the checks that must share nothing with the kernels.
template <class Function>
void for_each_segment(const ExecutionSpace& space, const char* label, const Patch& patch,
                      const Interval& k, const Function& function) {
  const SegmentVisitor<Function> visitor{patch, k, function};
  Kokkos::parallel_for(label, lightweight(RangePolicy(space, 0, visitor.count())), visitor);
}

}  // namespace stencilcg
