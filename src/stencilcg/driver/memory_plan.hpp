#pragma once

#include "stencilcg/options.hpp"

namespace stencilcg {

/// The memory that a Solver must be able to take for a rank's part, besides its operator, b and x.
/// `irregular` says that the operator has fixed cells or coefficients by cell, and
/// `free_share` that no more of its cells are free.
///
/// A multigrid's size depends on how the medium coarsens, so this counts a typical one. It checks
/// for more as it grows, and Solver::unplanned_bytes tells how much that was.
template <class Scalar>
double solver_bytes(const Extents& extents, const SolverOptions& wanted, bool irregular = false,
                    int ranks = 1, double free_share = 1);

}  // namespace stencilcg
