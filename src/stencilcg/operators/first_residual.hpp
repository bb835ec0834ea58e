#pragma once

#include <optional>

#include "stencilcg/operators/coefficients.hpp"

namespace stencilcg {

struct FirstNorms {
  std::optional<double> rhs;  ///< in the free cells
  double residual;
  bool x_is_zero;  ///< which means nothing if cells are fixed
  bool stored;     ///< whether r is whole
};

/// Sets r = b - A x and finds |b| and |r|, all in one pass. A norm is missing if its sum of squares
/// is zero or leaves the safe range. A caller that needs no r for x = 0 may ask to `spare` the
/// stores where x is zero.
template <class Scalar>
std::optional<FirstNorms> first_residual(const ExecutionSpace& space,
                                         const StencilOperator<Scalar>& a, const Field<Scalar>& b,
                                         const Field<Scalar>& x, Field<Scalar>& r, bool spare);

}  // namespace stencilcg
