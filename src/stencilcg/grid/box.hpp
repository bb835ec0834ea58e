#pragma once

#include "stencilcg/grid.hpp"
#include "stencilcg/kernels/layout.hpp"
#include "stencilcg/kernels/segments.hpp"
#include "stencilcg/kernels/sums.hpp"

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

  /// The cells that a rank's rows multiply: its own, and the ghosts that stand for a cell.
  static Box reach(const Grid& grid) {
    const Patch& part = grid.part();
    const auto along = [&](int axis, const Interval& own, Index extent) {
      const Index wrap = grid.periodic().at(axis) ? 1 : 0;
      return Interval{-own.begin - wrap, extent - own.begin + wrap};
    };
    const Box all{along(0, part.i, grid.whole().height),
                  along(1, part.j, grid.whole().width),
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

/// The same for a function that returns a Result, which it joins on this rank with +=.
template <class Result, class Function>
Result reduce_segments(const ExecutionSpace& space, const char* label, const Box& box,
                       const Function& function) {
  const SegmentVisitor<Function, Result> visitor{{box.i, box.j}, box.k, function};
  Result result;
  Kokkos::parallel_reduce(
      label, lightweight(RangePolicy(space, 0, visitor.count())),
      KOKKOS_LAMBDA(Index task, Result & partial) { partial += visitor(task); }, result);
  return result;
}

/// Makes a function of a Cell one of a segment.
template <class Function, class Result = void>
struct EachCell {
  Function function;

  KOKKOS_FUNCTION Result operator()(Index i, Index j, Interval k) const {
    if constexpr (std::is_void_v<Result>) {
      STENCILCG_INDEPENDENT
      for (Index n = k.begin; n < k.end; ++n) function(Cell{i, j, n});
    } else {
      Result result;
      for (Index n = k.begin; n < k.end; ++n) result += function(Cell{i, j, n});
      return result;
    }
  }
};

template <class Function>
void for_each_cell(const ExecutionSpace& space, const char* label, const Box& box,
                   const Function& function) {
  for_each_segment(space, label, box, EachCell<Function>{function});
}

template <class Result, class Function>
Result reduce_cells(const ExecutionSpace& space, const char* label, const Box& box,
                    const Function& function) {
  return reduce_segments<Result>(space, label, box, EachCell<Function, Result>{function});
}

/// A sample of a box: its cells at one i.
inline Box middle_row(const Box& box) {
  const Index middle = (box.i.begin + box.i.end) / 2;
  return box & Box{{middle, middle + 1}, box.j, box.k};
}

/// A cell of the whole grid as a box, which is empty on all ranks but its own.
inline Box own_cell(const Decomposition& grid, const Cell& cell) {
  const auto only = [](Index n) { return Interval{n, n + 1}; };
  return Box::whole(grid.local()) &
         Box{only(cell.i - grid.part().i.begin), only(cell.j - grid.part().j.begin), only(cell.k)};
}

/// This rank's cells that touch a face of the grid, from 0 for west to 5 for top.
inline Box face_cells(const Grid& grid, int face) {
  const Patch& part = grid.part();
  const auto [height, width, zdim] = grid.whole();
  const std::array<Index, 6> places{
      -part.j.begin, width - 1 - part.j.begin, height - 1 - part.i.begin, -part.i.begin, 0,
      zdim - 1};
  Box cells = Box::whole(grid.local());
  Interval& across = face < 2 ? cells.j : face < 4 ? cells.i : cells.k;
  across = across & Interval{places.at(face), places.at(face) + 1};
  return cells;
}

}  // namespace stencilcg
