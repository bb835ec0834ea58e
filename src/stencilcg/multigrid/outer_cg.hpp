#pragma once

#include "stencilcg/krylov/iteration.hpp"
#include "stencilcg/multigrid/cycle.hpp"

namespace stencilcg::multigrid {

/// Flexible CG on the finest level of a hierarchy.
template <class Real>
class OuterCg {
 public:
  /// The share of its start to which a run can trust its own residual.
  static constexpr double reach = std::is_same_v<Real, float> ? 1e-5 : 1e-13;

  /// The correction is e + length p, where e counts only if it is `stored`. Every second step adds
  /// two to e, which halves the traffic of that.
  struct Correction {
    bool stored = false;
    double length = 0;
  };

  struct Outcome {
    Status status;
    Index iterations;
    double first_step;  ///< the largest magnitude in the first cycle's result, if the goal asks
    Correction correction{};
  };

  OuterCg(const ExecutionSpace& space, Hierarchy<Real>& hierarchy, Workspace& workspace);

  /// Solves for the finest level's g. The goal's largest step is that of e times `unit`.
  Outcome run(const ExecutionSpace& space, const Goal& goal, double unit, double* e);

  [[nodiscard]] Cycle<Real>& cycle() { return cycle_; }

 private:
  /// Runs the cycle, and returns the share of the last p that the new one needs.
  Real precondition(const ExecutionSpace& space, const Goal& goal);
  /// Goes back to the last p, along which the correction so far lies. Returns `status`.
  Status drop_direction(Status status);
  /// Makes p from the cycle's result, and leaves the last p in the level's u.
  StepSums next_direction(const ExecutionSpace& space, Real beta);
  /// Returns the norm of the new residual.
  double take_step(const ExecutionSpace& space, Real alpha, Correction& correction, double* e);

  Level<Real>& level_;
  Cycle<Real> cycle_;
  Real* image_;  ///< D^-1 A p
  double curvature_ = 0;
};

}  // namespace stencilcg::multigrid
