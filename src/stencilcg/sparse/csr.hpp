#pragma once

// The column stencil as a matrix in compressed sparse rows.

#include "stencilcg/operators/column_stencil.hpp"
#include "stencilcg/sparse/vector.hpp"

namespace stencilcg {

/// The arrays of a KokkosSparse::CrsMatrix, free of its slow headers. Copies share them.
template <class Value>
struct Csr {
  Vector<int> offsets;
  Vector<int> indices;
  Vector<Value> values;
  int column_count = 0;

  /// Room for `rows` rows, of which `cells` have a stencil's entries.
  static Csr with_room(Index rows, Index cells);

  /// The memory of that room. Throws InputError if its rows or entries could outnumber an int.
  static double bytes(Index rows, Index cells);

  [[nodiscard]] int row_count() const { return static_cast<int>(offsets.size()) - 1; }
};

/// The matrix between the cells of two boxes, with ascending indices in each row. The row of a cell
/// that is not this rank's is empty. Throws on all ranks as Csr::bytes does.
template <class Value, class Scalar>
Csr<Value> assemble(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const Box& rows,
                    const Box& columns);

/// The matrix from the cells of Box::reach to this rank's own: on one rank, the whole matrix.
template <class Value, class Scalar>
Csr<Value> to_csr(const ExecutionSpace& space, const ColumnStencil<Scalar>& a) {
  return assemble<Value>(space, a, Box::whole(a.extents()), Box::reach(a.grid()));
}

}  // namespace stencilcg
