#pragma once

// The rows of the column stencil's matrix. They follow the definition of the operator and use
// neither the stencil formula nor the sweeps, so a matrix can check both.

#include "stencilcg/operators/column_stencil.hpp"
#include "stencilcg/sparse/box.hpp"

namespace stencilcg {

/// The entries in the row of a cell with neighbours all around.
inline constexpr int full_row = 7;

/// The cell that entry `n` of a full row multiplies. Their numbers ascend in any box.
STENCILCG_INLINE Cell entry_cell(const Cell& own, int n) {
  const auto step = [n](int back, int forth) { return n == back ? -1 : n == forth ? 1 : 0; };
  return {own.i + step(0, 6), own.j + step(1, 5), own.k + step(2, 4)};
}

template <class Scalar>
STENCILCG_INLINE Scalar entry_value(const Stencil<Scalar>& c, int n) {
  const Scalar values[full_row] = {c.north, c.west, c.bottom, c.centre, c.top, c.east, c.south};
  return values[n];
}

/// Tells which cells of a rank's part, and of the ghosts around it, are fixed.
class IsFixed {
 public:
  template <class Scalar>
  explicit IsFixed(const ColumnStencil<Scalar>& a)
      : mask_(a.fixed().mask()), layout_(Layout::of<Scalar>(a.extents())) {}

  [[nodiscard]] STENCILCG_INLINE bool anywhere() const { return mask_.words != nullptr; }

  STENCILCG_INLINE bool operator()(const Cell& cell) const {
    return cell.k >= 0 && cell.k < layout_.extents.zdim &&
           mask_.holds(layout_.offset(cell.i, cell.j, cell.k));
  }

 private:
  FixedMask mask_;
  Layout layout_;
};

/// This rank's rows of a stencil, as a matrix whose columns are the cells of a box. A fixed cell's
/// row is empty.
template <class Scalar>
class StencilRows {
 public:
  StencilRows(const ColumnStencil<Scalar>& a, const Box& columns)
      : coefficients_(a.columns()),
        fixed_(a),
        own_(Box::whole(a.extents())),
        reach_(Box::reach(a.grid()) & columns),
        columns_(columns) {}

  /// Calls `add(index, value)` for each entry of a cell's row, in ascending order.
  template <class Add>
  STENCILCG_INLINE void for_each_entry(const Cell& cell, const Add& add) const {
    if (!own_.holds(cell) || fixed_(cell)) return;
    const Stencil<Scalar> stencil = coefficients_(cell.i, cell.j).stencil;
    for (int n = 0; n < full_row; ++n) {
      const Cell other = entry_cell(cell, n);
      if (reach_.holds(other)) add(columns_.number(other), entry_value(stencil, n));
    }
  }

 private:
  CoefficientTable<Scalar> coefficients_;
  IsFixed fixed_;
  Box own_;
  Box reach_;
  Box columns_;
};

}  // namespace stencilcg
