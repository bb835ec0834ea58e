#pragma once

// The column stencil as a matrix in compressed sparse rows. The assembly follows the definition of
// the operator and uses neither the stencil formula nor the sweeps, so it can check both.

#include "stencilcg/operators/column_stencil.hpp"
#include "stencilcg/sparse/vector.hpp"

namespace stencilcg {

/// The arrays of a KokkosSparse::CrsMatrix, free of its slow headers. Copies share them.
template <class Value>
struct Csr {
  static constexpr int max_row_entries = 7;

  Vector<int> offsets;
  Vector<int> indices;  ///< ascending within a row
  Vector<Value> values;
  int column_count = 0;

  /// Room for `rows` rows of a stencil.
  static Csr with_room(int rows);

  /// The most memory that the matrix of a whole grid takes. Throws InputError if its entries could
  /// outnumber an int.
  static double bytes(const Extents& extents);

  [[nodiscard]] int row_count() const { return static_cast<int>(offsets.size()) - 1; }
};

/// Writes the rows of the cells in `box` to the start of `room`, and returns that part. Its columns
/// are the cells of `box.reach(a.extents())`.
template <class Value, class Scalar>
Csr<Value> assemble(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const Box& box,
                    const Csr<Value>& room);

/// The whole matrix. Throws as Csr::bytes does.
template <class Value, class Scalar>
Csr<Value> to_csr(const ExecutionSpace& space, const ColumnStencil<Scalar>& a);

}  // namespace stencilcg
