#pragma once

#include <algorithm>

#include "stencilcg/grid/layout.hpp"
#include "stencilcg/grid/patch.hpp"

namespace stencilcg {

/// A box of fewer than 2^31 of a grid's cells, which it numbers from 0 in row-major order.
struct Box {
  Interval i, j, k;

  static Box whole(const Extents& grid) {
    return {{0, grid.height}, {0, grid.width}, {0, grid.zdim}};
  }

  /// A box that holds this one and all its neighbours in `grid`.
  [[nodiscard]] Box reach(const Extents& grid) const {
    return {i.grown(grid.height), j.grown(grid.width), k.grown(grid.zdim)};
  }

  [[nodiscard]] constexpr int cells() const {
    return static_cast<int>(i.size() * j.size() * k.size());
  }

  [[nodiscard]] constexpr int number(Index at_i, Index at_j, Index at_k) const {
    return static_cast<int>(((at_i - i.begin) * j.size() + at_j - j.begin) * k.size() + at_k -
                            k.begin);
  }
};

namespace detail {

template <class Function>
struct SegmentVisitor {
  // A GPU thread takes one cell; a CPU thread takes many for each division.
  static constexpr Index length = on_gpu ? 1 : 512;

  Box box;
  Function function;
  int per_column = static_cast<int>(divide_up(box.k.size(), length));

  KOKKOS_FUNCTION void operator()(int segment) const {
    const int column = segment / per_column;
    const int width = static_cast<int>(box.j.size());
    const Index k = box.k.begin + segment % per_column * length;
    function(box.i.begin + column / width, box.j.begin + column % width,
             Interval{k, k + length < box.k.end ? k + length : box.k.end});
  }
};

}  // namespace detail

/// Calls `function(i, j, Interval k)` in parallel for pieces of columns that make up `box`. It
/// shares nothing with the sweeps, which it serves to check.
template <class Function>
void for_each_segment(const ExecutionSpace& space, const char* label, const Box& box,
                      const Function& function) {
  const detail::SegmentVisitor<Function> visitor{box, function};
  const Index segments = box.i.size() * box.j.size() * visitor.per_column;
  Kokkos::parallel_for(label, Kokkos::RangePolicy<ExecutionSpace>(space, 0, segments), visitor);
}

}  // namespace stencilcg
