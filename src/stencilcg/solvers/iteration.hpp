#pragma once

#include "stencilcg/grid/field.hpp"
#include "stencilcg/solvers/result.hpp"

namespace stencilcg {

/// When an iteration stops, and whom it tells of its progress.
struct Goal {
  double residual_norm;
  Index max_iterations;  ///< at least 1
  /// Takes |r| after each iteration, and returns false to interrupt.
  std::function<bool(double)> record;
};

/// An iterative method for A e = r that starts from e = 0 and trusts its own residual. Solver
/// scales r to about 1, checks the true residual, and runs the method again if need be.
template <class Scalar>
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Where the caller puts r before each run.
  virtual Field<Scalar>& residual() = 0;

  /// Adds to `e`, which the caller has zeroed. Never returns Status::stagnated.
  virtual Status run(const ExecutionSpace& space, const Goal& goal, Field<Scalar>& e,
                     StepTimes& step_seconds) = 0;

  [[nodiscard]] virtual IterationCost cost() const = 0;
};

}  // namespace stencilcg
