#pragma once

#include "stencilcg/operators/survey.hpp"
#include "stencilcg/solvers/options.hpp"

namespace stencilcg {

/// The preconditioner that a model of their costs expects to solve soonest, set-up included.
/// `partly_fixed` says that a column has both fixed and free cells.
template <class Scalar>
Preconditioner fastest_preconditioner(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                                      const Survey& survey, bool partly_fixed, double rtol);

/// The faster of none and Jacobi.
Preconditioner diagonal_preconditioner(const CentreRange& centres);

}  // namespace stencilcg
