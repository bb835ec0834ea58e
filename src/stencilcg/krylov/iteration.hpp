#pragma once

#include <cmath>
#include <limits>

#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/result.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg {

/// When an iteration stops, and whom it tells of its progress.
struct Goal {
  double residual_norm;
  Index max_iterations;  ///< at least 1
  /// Takes |r| after each iteration, and returns false to interrupt.
  std::function<bool(double)> record;
  /// The same answer, for a method that can record its iterations only at its end.
  std::function<bool()> go_on;
  StepTimes* step_seconds;  ///< null unless steps are to be timed
  /// For a method that has largest_step(): it also goes on until a step is no greater than this.
  std::optional<double> largest_step{};
  bool continues = false;     ///< whether the last run was part of the same solve
  double residual_scale = 1;  ///< what a method that scales_residual() is to multiply r by
  bool singular = false;      ///< whether the operator has floating regions

  /// Calls `work`, and adds its time to that of `step` if steps are timed.
  template <class Work>
  void timed(const ExecutionSpace& space, const char* step, const Work& work) const {
    const Kokkos::Timer timer;
    work();
    if (step_seconds == nullptr) return;
    fence(space, "stencilcg::timed_step");
    (*step_seconds)[step] += timer.seconds();
  }

  template <class Scalar>
  [[nodiscard]] double timed_dot(const ExecutionSpace& space, const Field<Scalar>& x,
                                 const Field<Scalar>& y) const {
    double value = 0;
    timed(space, "dot", [&] { value = dot(space, x, y); });
    return value;
  }
};

/// An iterative method for A e = r that starts from e = 0 and trusts its own residual. OuterLoop
/// scales r to about 1, checks the true residual, and runs the method again if need be.
template <class Scalar>
class Iteration {
 public:
  virtual ~Iteration() = default;

  /// Takes new coefficients on the same grid in the memory that it has, or returns false.
  virtual bool refresh(const ExecutionSpace& /*space*/, const StencilOperator<Scalar>& /*a*/) {
    return false;
  }

  /// Where the caller puts r before each run. Until then it may hold anything, even in its ghosts
  /// and padding.
  virtual Field<Scalar>& residual() = 0;

  /// The power of two to which the caller scales the values of r.
  [[nodiscard]] virtual double residual_size() const { return 1; }

  /// Whether it copies r anyway, and can scale it on the way.
  [[nodiscard]] virtual bool scales_residual() const { return false; }

  /// That of the narrowest type in which the method computes.
  [[nodiscard]] virtual int max_exponent() const {
    return std::numeric_limits<Scalar>::max_exponent;
  }

  /// The share of r below which its own residual means nothing.
  [[nodiscard]] virtual double reach() const { return std::numeric_limits<Scalar>::epsilon(); }

  /// A bound on the error in any cell over the 2-norm of the residual, if its set-up has found one.
  [[nodiscard]] virtual double inverse_norm() const { return HUGE_VAL; }

  /// Whether a further iteration costs far less than a further run, as between two transforms.
  [[nodiscard]] virtual bool runs_are_costly() const { return false; }

  /// Whether an iteration carries information only from cell to neighbouring cell.
  [[nodiscard]] virtual bool is_local() const { return false; }

  /// Whether a further run would show a good conductor at the wrong level inside a poor one.
  [[nodiscard]] virtual bool sees_weak_modes() const { return !is_local(); }

  /// For a method whose every step approximates the whole error: the largest magnitude in the last
  /// run's first step and in its e.
  [[nodiscard]] virtual std::optional<double> largest_step() const { return std::nullopt; }

  /// False for a direct method with no residual of its own, for which the true one is recorded.
  [[nodiscard]] virtual bool records() const { return true; }

  /// Adds `weight` times e to x, unless it breaks down. Status::converged lets Solver run it
  /// again.
  virtual Status run(const ExecutionSpace& space, const Goal& goal, double weight,
                     Field<Scalar>& x) = 0;

  /// Whether it reads r only once, so that from x = 0 it can read b instead and save a copy.
  [[nodiscard]] virtual bool reads_once() const { return false; }
  virtual Status run_from_zero(const ExecutionSpace& space, const Goal& goal,
                               const Field<Scalar>& b, Field<Scalar>& x) {
    axpby(space, 1, b, 0, residual());
    return run(space, goal, 1, x);
  }

  /// Where iterations differ in their work, the mean of those done so far.
  [[nodiscard]] virtual IterationCost cost() const = 0;

  /// Where a factorisation found that A is not definite.
  [[nodiscard]] virtual std::optional<Cell> failed_pivot() const { return std::nullopt; }
};

}  // namespace stencilcg
