#pragma once

#include "stencilcg/driver/set_up.hpp"
#include "stencilcg/driver/stopping_rule.hpp"
#include "stencilcg/operators/first_residual.hpp"

namespace stencilcg {

/// One solve. It runs an Iteration on the true residual of x, first until that is small and then
/// until the error is. This is iterative refinement, so no method need be exact.
template <class Scalar>
class OuterLoop {
 public:
  /// It refers to all its arguments. The sources of floating regions must cancel in `b`.
  OuterLoop(const ExecutionSpace& space, SetUp<Scalar>& parts, const Field<Scalar>& b,
            Field<Scalar>& x, const Monitor& monitor, const Scales<Scalar>* scales);

  SolveResult solve();

 private:
  /// What a run is to reach.
  struct Aim {
    double residual_norm;
    std::optional<double> largest_step = std::nullopt;
  };

  /// How many times smaller the error and the residual must become.
  struct Shortfall {
    double allowed_error;
    double of_error;
    double of_residual;
  };

  void start();
  double norm_of_free_rhs();
  Status reduce_residual();
  std::optional<Status> end_after_run(Status status, double residual_before);
  Status reduce_error(bool residual_settled);
  Shortfall judge(bool residual_settled);
  [[nodiscard]] double bound_on_error();
  Status measure_error(const Shortfall& shortfall);
  Status solve_loosely();
  Status run(const Aim& aim, Field<Scalar>& target);
  Status correct(const Aim& aim);
  Status settle_x(Status status);
  bool hand_over();
  [[nodiscard]] bool residual_is_small();
  [[nodiscard]] bool iterations_left() const;

  const ExecutionSpace& space_;
  SetUp<Scalar>& parts_;
  const StencilOperator<Scalar>& a_;
  const Field<Scalar>& b_;
  Field<Scalar>& x_;
  const Monitor& monitor_;
  const double xtol_;
  const StoppingRule<Scalar> rule_;

  Iteration<Scalar>* iteration_;
  bool has_run_ = false;              ///< that iteration, in this solve
  std::optional<FirstNorms> first_;   ///< of the current residual, if first_residual found it
  double residual_ = 0;               ///< the true one's norm
  std::vector<double> means_;         ///< of the first guess in floating regions
  double measured_error_ = HUGE_VAL;  ///< of the current x, if the last run has shown it
  double target_ = 0;
  int setbacks_ = 0;  ///< runs that did not halve the true residual
  double scale_ = 1;  ///< of the last run's residual
  SolveResult result_;
};

}  // namespace stencilcg
