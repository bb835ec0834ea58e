#pragma once

// The coarse matrix P^T A P of a piecewise constant P. Its links and grounds are sums of the fine
// ones, so nothing cancels.

#include "stencilcg/multigrid/level.hpp"

namespace stencilcg::multigrid {

/// A graph, and in the scratch memory what it takes to coarsen it further.
template <class Real>
struct Coarsened {
  Graph<Real> graph;
  NodeHalo halo;
  Place* places;
  Real* masses = nullptr;  ///< the sum of each node's fine diagonals
};

/// Also notes the order of its nodes in the `aggregates`.
template <class Real>
Coarsened<Real> contract(const ExecutionSpace& space, const AnyMatrix<Real>& fine,
                         const NodeHalo& halo, const Place* places, Aggregates& aggregates,
                         Arena& arena, Arena& scratch);

}  // namespace stencilcg::multigrid
