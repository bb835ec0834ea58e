#pragma once

#include "stencilcg/multigrid/level.hpp"
#include "stencilcg/multigrid/workspace.hpp"

namespace stencilcg::multigrid {

/// A level must be this many times smaller than the one above, to be worth two visits.
inline constexpr double least_coarsening = 2.5;

/// The levels of an aggregation multigrid, in `Real`.
template <class Real>
class Hierarchy {
 public:
  /// `finest` is the last thing that was taken from the workspace. It must come to hold a symmetric
  /// operator with positive centres of about 1 or less.
  Hierarchy(Grid grid, Level<Real> finest, Workspace& workspace);

  /// Makes the other levels for what the finest holds now, and zeros as the vectors of all.
  void coarsen(const ExecutionSpace& space);

  /// The last is solved by its inverse.
  [[nodiscard]] std::vector<Level<Real>>& levels() { return levels_; }
  [[nodiscard]] const double* coarsest_inverse() const { return inverse_; }

  /// Room for a double at each node of the finest level, or for one of the operator's fields.
  [[nodiscard]] double* correction() const { return correction_; }

  /// The greatest ratio of a cluster's own diagonals to what holds it in place. It is large for a
  /// good conductor inside a poor one, whose rounding errors outweigh what leaves it.
  [[nodiscard]] double stiffness() const { return stiffness_; }

 private:
  Place* add_coarser(const ExecutionSpace& space, const Place* places);
  /// Notes the stiffness that the diagonals show, and returns the masses of the last level.
  std::vector<double> weigh_clusters(const ExecutionSpace& space);

  Grid grid_;
  Workspace& workspace_;
  Arena::Mark after_finest_;
  std::vector<Level<Real>> levels_;
  const double* inverse_ = nullptr;
  double* correction_ = nullptr;
  double stiffness_ = 1;
};

}  // namespace stencilcg::multigrid
