#pragma once

// Which nodes of a level merge into one of the next.

#include "stencilcg/multigrid/level.hpp"

namespace stencilcg::multigrid {

/// Merges what strong links join inside a box. Each node takes the smallest aligned box that holds
/// one of its strong links, so aggregates stay small where the strong direction changes from place
/// to place. A node left alone follows its strongest link. The result depends only on the matrix
/// and its division among the ranks, which no aggregate crosses.
///
/// The parents go into `arena`, and the children into `scratch`.
template <class Real>
Aggregates aggregate(const ExecutionSpace& space, const AnyMatrix<Real>& matrix,
                     const Place* places, Arena& arena, Arena& scratch);

/// The same for nodes that are aggregates, and will not be smoothed. `masses` holds the sum of each
/// one's diagonals, for the quality test of Napov and Notay, SIAM J. Sci. Comput. 34 (2012).
template <class Real>
Aggregates aggregate_again(const ExecutionSpace& space, const Graph<Real>& graph,
                           const Place* places, const Real* masses, Arena& scratch);

}  // namespace stencilcg::multigrid
