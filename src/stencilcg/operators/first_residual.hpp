#pragma once

#include <optional>

#include "stencilcg/operators/column_stencil.hpp"

namespace stencilcg {

struct FirstNorms {
  double rhs;
  double residual;
};

/// Sets r = b - A x and finds |b| and |r|, all in one pass. It gives no norms if cells are fixed,
/// or if a sum of squares is zero or leaves the safe range.
template <class Scalar>
std::optional<FirstNorms> first_residual(const ExecutionSpace& space,
                                         const ColumnStencil<Scalar>& a, const Field<Scalar>& b,
                                         const Field<Scalar>& x, Field<Scalar>& r);

}  // namespace stencilcg
