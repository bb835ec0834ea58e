#pragma once

#include <optional>

#include "stencilcg/operators/column_stencil.hpp"

namespace stencilcg {

struct FirstNorms {
  std::optional<double> rhs;  ///< in all cells
  double residual;
  bool x_is_zero;
};

/// Sets r = b - A x and finds |b| and |r|, all in one pass. A norm is missing if its sum of squares
/// is zero or leaves the safe range.
template <class Scalar>
std::optional<FirstNorms> first_residual(const ExecutionSpace& space,
                                         const ColumnStencil<Scalar>& a, const Field<Scalar>& b,
                                         const Field<Scalar>& x, Field<Scalar>& r);

}  // namespace stencilcg
