#pragma once

#include "stencilcg/grid/decomposition.hpp"
#include "stencilcg/grid/layout.hpp"
#include "stencilcg/grid/segments.hpp"
#include "stencilcg/grid/sums.hpp"

namespace stencilcg {

/// A box of cells, which it numbers from 0 in row-major order if they are fewer than 2^31. Indices
/// count from the rank's first cell, so the ghosts before that are at -1.
struct Box {
  Interval i, j, k;

  static Box whole(const Extents& extents) {
    return {{0, extents.height}, {0, extents.width}, {0, extents.zdim}};
  }

  /// A field's storage, ghosts and padding included. A cell's number is its offset.
  static Box storage(const Layout& layout) {
    return {
        {-1, layout.extents.height + 1}, {-1, layout.extents.width + 1}, {0, layout.column_stride}};
  }

  /// The cells that a rank's rows multiply: its own, and the ghosts that lie within the grid.
  static Box reach(const Decomposition& grid) {
    const Patch& part = grid.part();
    const Box all{{-part.i.begin, grid.whole().height - part.i.begin},
                  {-part.j.begin, grid.whole().width - part.j.begin},
                  {0, grid.whole().zdim}};
    return part.empty() ? whole(grid.local()) : whole(grid.local()).grown() & all;
  }

  /// With one more cell on every side.
  [[nodiscard]] Box grown() const {
    return {{i.begin - 1, i.end + 1}, {j.begin - 1, j.end + 1}, {k.begin - 1, k.end + 1}};
  }

  [[nodiscard]] Box operator&(const Box& other) const {
    return {i & other.i, j & other.j, k & other.k};
  }

  [[nodiscard]] constexpr Index cells() const { return i.size() * j.size() * k.size(); }

  [[nodiscard]] constexpr bool holds(const Cell& at) const {
    return at.i >= i.begin && at.i < i.end && at.j >= j.begin && at.j < j.end && at.k >= k.begin &&
           at.k < k.end;
  }

  [[nodiscard]] constexpr int number(const Cell& at) const {
    return static_cast<int>(((at.i - i.begin) * j.size() + at.j - j.begin) * k.size() + at.k -
                            k.begin);
  }

  [[nodiscard]] constexpr Cell cell(Index number) const {
    const Index column = number / k.size();
    return {i.begin + column / j.size(), j.begin + column % j.size(), k.begin + number % k.size()};
  }
};

/// Calls `function(i, j, Interval k)` in parallel for pieces of columns that make up `box`.
template <class Function>
void for_each_segment(const ExecutionSpace& space, const char* label, const Box& box,
                      const Function& function) {
  for_each_segment(space, label, Patch{box.i, box.j}, box.k, function);
}

/// The same for a function that returns Totals, which it adds up on this rank.
template <int Count, class Function>
Totals<Count> sum_segments(const ExecutionSpace& space, const char* label, const Box& box,
                           const Function& function) {
  const SegmentVisitor<Function, Totals<Count>> visitor{{box.i, box.j}, box.k, function};
  Totals<Count> totals;
  Kokkos::parallel_reduce(
      label, RangePolicy(space, 0, visitor.count()),
      KOKKOS_LAMBDA(Index segment, Totals<Count> & partial) { partial += visitor(segment); },
      totals);
  return totals;
}

}  // namespace stencilcg
