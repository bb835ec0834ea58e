#include "stencilcg/sparse/csr.hpp"

#include <limits>
#include <string>

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/grid/input_error.hpp"

namespace stencilcg {
namespace {

constexpr Index row_entries = Csr<double>::max_row_entries;

int checked_rows(const Extents& extents) {
  require_valid(extents);
  constexpr Index most = std::numeric_limits<int>::max() / row_entries;
  if (extents.cells() > most) {
    throw InputError("a whole CSR matrix has 32-bit indices and holds at most " +
                     std::to_string(most) + " cells, but the grid has " +
                     std::to_string(extents.cells()));
  }
  return static_cast<int>(extents.cells());
}

/// How many cells lie on a face of the grid across one axis, among a box's first `passes` along
/// that axis and `rest` cells more. The box covers `interval` of `extent`, in steps of `stride`
/// cells.
KOKKOS_INLINE_FUNCTION Index on_faces(Index passes, Index rest, Index stride,
                                      const Interval& interval, Index extent) {
  const Index last_step = (interval.size() - 1) * stride;
  const Index low = passes * stride + (rest < stride ? rest : stride);
  const Index high = passes * stride + (rest > last_step ? rest - last_step : 0);
  return (interval.begin == 0 ? low : 0) + (interval.end == extent ? high : 0);
}

/// The entries in the rows of `box` before cell (i, j, k): seven a row, less one for each face.
KOKKOS_INLINE_FUNCTION int entries_before(Index i, Index j, Index k, const Box& box,
                                          const Extents& grid) {
  const Index rows = box.number(i, j, k);
  const Index planes = i - box.i.begin;
  const Index plane = box.j.size() * box.k.size();
  return static_cast<int>(
      row_entries * rows - on_faces(0, rows, plane, box.i, grid.height) -
      on_faces(planes, rows - planes * plane, box.k.size(), box.j, grid.width) -
      on_faces(planes * box.j.size() + j - box.j.begin, k - box.k.begin, 1, box.k, grid.zdim));
}

}  // namespace

template <class Value>
Csr<Value> Csr<Value>::with_room(int rows) {
  return {allocate<Vector<int>>("stencilcg::csr::offsets", rows + 1),
          allocate<Vector<int>>("stencilcg::csr::indices", row_entries * rows),
          allocate<Vector<Value>>("stencilcg::csr::values", row_entries * rows)};
}

template <class Value>
double Csr<Value>::bytes(const Extents& extents) {
  return (checked_rows(extents) + 1.0) *
         (sizeof(int) + row_entries * (sizeof(int) + sizeof(Value)));
}

template <class Value, class Scalar>
Csr<Value> assemble(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const Box& box,
                    const Csr<Value>& room) {
  const Extents grid = a.extents();
  const Box reach = box.reach(grid);
  const int j_step = static_cast<int>(reach.k.size());
  const int i_step = static_cast<int>(reach.j.size()) * j_step;
  const auto columns = a.columns();
  for_each_segment(
      space, "stencilcg::csr::assemble", box, KOKKOS_LAMBDA(Index i, Index j, Interval segment) {
        const Stencil<Value> c = stencil_cast<Value>(columns(i, j).stencil);
        const bool has_south = i + 1 < grid.height;
        const bool has_east = j + 1 < grid.width;
        const Index last_k = grid.zdim - 1;
        int* const offsets = room.offsets.data();
        int* const indices = room.indices.data();
        Value* const values = room.values.data();

        int row = box.number(i, j, segment.begin);
        int own = reach.number(i, j, segment.begin);
        int entry = entries_before(i, j, segment.begin, box, grid);
        const auto add = [&](int index, Value value) {
          indices[entry] = index;
          values[entry++] = value;
        };
        if (row == 0) offsets[0] = 0;
        for (Index k = segment.begin; k < segment.end; ++k, ++own) {
          if (i > 0) add(own - i_step, c.north);
          if (j > 0) add(own - j_step, c.west);
          if (k > 0) add(own - 1, c.bottom);
          add(own, c.centre);
          if (k < last_k) add(own + 1, c.top);
          if (has_east) add(own + j_step, c.east);
          if (has_south) add(own + i_step, c.south);
          offsets[++row] = entry;
        }
      });
  const int entries = entries_before(box.i.end, box.j.begin, box.k.begin, box, grid);
  return {head(room.offsets, box.cells() + 1), head(room.indices, entries),
          head(room.values, entries), reach.cells()};
}

template <class Value, class Scalar>
Csr<Value> to_csr(const ExecutionSpace& space, const ColumnStencil<Scalar>& a) {
  const auto room = Csr<Value>::with_room(checked_rows(a.extents()));
  return assemble(space, a, Box::whole(a.extents()), room);
}

template struct Csr<float>;
template struct Csr<double>;
template Csr<double> assemble(const ExecutionSpace&, const ColumnStencil<float>&, const Box&,
                              const Csr<double>&);
template Csr<double> assemble(const ExecutionSpace&, const ColumnStencil<double>&, const Box&,
                              const Csr<double>&);
template Csr<float> to_csr(const ExecutionSpace&, const ColumnStencil<float>&);
template Csr<double> to_csr(const ExecutionSpace&, const ColumnStencil<float>&);
template Csr<double> to_csr(const ExecutionSpace&, const ColumnStencil<double>&);

}  // namespace stencilcg
