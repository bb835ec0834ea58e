#pragma once

#include "stencilcg/operators/column_stencil.hpp"
#include "stencilcg/solvers/spectrum.hpp"

namespace stencilcg {

/// The least and greatest eigenvalue, by Lanczos in double precision. Throws InputError for a
/// non-symmetric operator.
template <class Scalar>
Spectrum extreme_eigenvalues(const ExecutionSpace& space, const ColumnStencil<Scalar>& a);

/// The most memory that extreme_eigenvalues takes, besides its operator.
double lanczos_bytes(const Extents& extents);

}  // namespace stencilcg
