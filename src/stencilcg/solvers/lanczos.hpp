#pragma once

#include "stencilcg/operators/column_stencil.hpp"
#include "stencilcg/solvers/spectrum.hpp"

namespace stencilcg {

/// Throws InputError for an operator that is not symmetric.
template <class Scalar>
void require_spectrum(const ExecutionSpace& space, const ColumnStencil<Scalar>& a);

/// The least and greatest eigenvalue, by Lanczos in double precision. Throws as the above.
template <class Scalar>
Spectrum extreme_eigenvalues(const ExecutionSpace& space, const ColumnStencil<Scalar>& a);

/// The most memory that extreme_eigenvalues takes, besides its operator.
double lanczos_bytes(const Extents& extents, bool fixed_cells = false);

}  // namespace stencilcg
