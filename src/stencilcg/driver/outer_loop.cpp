#include "stencilcg/driver/outer_loop.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/krylov/jacobi.hpp"
#include "stencilcg/operators/coefficients.hpp"

namespace stencilcg {
namespace {

/// A multigrid's step is some times less than the error before it, and the step takes most away.
constexpr double error_per_step = 4;

/// The power of two that brings the root mean square of a field with this norm to about `size`.
double unit_scale(double norm, double size, const Extents& extents) {
  const int exponent = std::ilogb(size * std::sqrt(extents.cells())) - std::ilogb(norm);
  return std::ldexp(1.0, std::clamp(exponent, -1000, 1000));
}

}  // namespace

template <class Scalar>
OuterLoop<Scalar>::OuterLoop(const ExecutionSpace& space, SetUp<Scalar>& parts,
                             const Field<Scalar>& b, Field<Scalar>& x, const Monitor& monitor,
                             const Scales<Scalar>* scales)
    : space_(space),
      parts_(parts),
      a_(parts.given()),
      b_(b),
      x_(x),
      monitor_(monitor),
      xtol_(parts.options().xtol.value()),
      rule_(a_, b, x, scales, xtol_),
      iteration_(&parts.iteration()) {}

template <class Scalar>
SolveResult OuterLoop<Scalar>::solve() {
  start();
  Status status = parts_.indefinite() ? Status::indefinite : reduce_residual();
  const bool stalled = status == Status::stagnated;
  if (xtol_ > 0 && std::isfinite(residual_ + result_.rhs_norm) &&
      (status == Status::converged || stalled)) {
    status = reduce_error(stalled);
    if (status == Status::converged && !residual_is_small()) status = Status::stagnated;
  } else if (xtol_ == 0 && residual_ <= target_) {
    status = Status::converged;
  }
  result_.status =
      std::isfinite(residual_) && std::isfinite(result_.rhs_norm) ? status : Status::breakdown;
  if (status == Status::indefinite) result_.failed_pivot = iteration_->failed_pivot();
  result_.relative_residual = residual_ == 0 ? 0 : residual_ / result_.rhs_norm;
  return result_;
}

/// Stores the first residual in the iteration, unless b can stand in for it. Finds the norm of the
/// right-hand side, to which the couplings to fixed cells belong. If that is zero, so is the
/// solution.
template <class Scalar>
void OuterLoop<Scalar>::start() {
  result_.floating_regions = parts_.floating().count();
  means_ = parts_.floating().means(space_, x_);
  Field<Scalar>& r = iteration_->residual();
  const bool linked = a_.fixed().linked();
  if (linked) {
    r.clear_ghosts(space_);
    a_.fixed().copy_fixed(space_, x_, r);
    result_.rhs_norm = a_.residual_norm(space_, b_, r);
  }
  first_ = first_residual(space_, a_, b_, x_, r, iteration_->reads_once() && !a_.fixed().any());
  if (!linked) result_.rhs_norm = first_ && first_->rhs ? *first_->rhs : norm_of_free_rhs();
  const bool trivial = result_.rhs_norm == 0 && std::isfinite(largest_magnitude(space_, x_));
  if (trivial) {
    a_.fixed().copy_fixed(space_, x_, x_);
    parts_.floating().set_means(space_, means_, x_);
    first_.reset();
  }
  // A constant in each floating region is exact, whatever the rounding of its row sums.
  residual_ = trivial && result_.floating_regions > 0 ? 0
              : first_                                ? first_->residual
                                                      : a_.residual_norm(space_, b_, x_);
  target_ = parts_.options().rtol.value() * result_.rhs_norm;
  result_.history.push_back(residual_);
}

/// For one that is zero, or whose squares leave the range.
template <class Scalar>
double OuterLoop<Scalar>::norm_of_free_rhs() {
  if (!a_.fixed().any()) return norm(space_, b_);
  Field<Scalar>& r = iteration_->residual();
  first_.reset();
  r.set_zero(space_);
  return a_.residual_norm(space_, b_, r);
}

template <class Scalar>
bool OuterLoop<Scalar>::iterations_left() const {
  return result_.iterations < parts_.options().max_iterations;
}

/// A tolerance that nobody chose gives way to rounding, as the error is checked too.
template <class Scalar>
bool OuterLoop<Scalar>::residual_is_small() {
  result_.at_rounding_floor = residual_ > target_ && xtol_ > 0 && !parts_.rtol_is_given() &&
                              rule_.at_rounding_floor(space_, residual_);
  return residual_ <= target_ || result_.at_rounding_floor;
}

/// Lets the multigrid go on in place of a method that cannot do what is left, if it may; or in f64.
template <class Scalar>
bool OuterLoop<Scalar>::hand_over() {
  Iteration<Scalar>* const multigrid = parts_.fallback(space_);
  if (multigrid == nullptr) return false;
  has_run_ = false;
  first_.reset();
  if (multigrid == iteration_) return parts_.sharpen_multigrid(space_);
  iteration_ = multigrid;
  return true;
}

template <class Scalar>
Status OuterLoop<Scalar>::reduce_residual() {
  // Going a little further may let a bound spare a second run.
  const bool bounded = xtol_ > 0 && parts_.error_bound().exists() && iteration_->runs_are_costly();
  double goal = bounded ? target_ / 4 : target_;
  for (Index runs = 0; std::isfinite(residual_) && residual_ > target_; ++runs) {
    if (!iterations_left()) return Status::max_iterations;
    const double before = residual_;
    const double reachable = iteration_->reach() * residual_;
    // A direct method's further run measures the error at little more cost.
    const bool measures = runs > 0 && xtol_ > 0 && !iteration_->records();
    const Status status = measures ? solve_loosely() : correct({std::max(goal, reachable)});
    result_.restarts = runs;
    if (residual_ <= target_ && status != Status::interrupted) break;
    if (status == Status::max_iterations && iterations_left()) {
      hand_over();
      continue;
    }
    if (const auto end = end_after_run(status, before)) return *end;
    // Leave room for the rounding that this run ended with.
    if (goal >= reachable) goal *= goal == target_ ? 0.9 : 0.5;
  }
  return Status::converged;
}

/// For a run that left the true residual above its target: nothing, if another run may help.
template <class Scalar>
std::optional<Status> OuterLoop<Scalar>::end_after_run(Status status, double residual_before) {
  if (status != Status::converged && status != Status::stagnated) return status;
  const bool drifted = !iteration_->records() || result_.history.back() < residual_ / 4;
  if (drifted && residual_is_small()) return Status::converged;
  if (status == Status::converged && (!drifted || residual_ <= residual_before / 2))
    return std::nullopt;

  // A method in less than the solver's precision may leave a rough residual that one more run
  // removes.
  const bool rough = status == Status::converged &&
                     iteration_->reach() > std::numeric_limits<Scalar>::epsilon() &&
                     ++setbacks_ < 3;
  const bool goes_on =
      (rough || xtol_ > 0) && !rule_.at_rounding_floor(space_, residual_) && (rough || hand_over());
  return goes_on ? std::nullopt : std::optional(Status::stagnated);
}

/// Ends as `stagnated` if the residual is fine, but no run can show that the error is too.
template <class Scalar>
Status OuterLoop<Scalar>::reduce_error(bool residual_settled) {
  double least_shortfall = HUGE_VAL;
  for (int fruitless = 0; std::isfinite(residual_);) {
    const Shortfall shortfall = judge(residual_settled);
    const double worst = std::max(shortfall.of_error, shortfall.of_residual);
    if (worst <= 1) return Status::converged;
    if (!iterations_left()) return Status::max_iterations;
    if (worst < least_shortfall / 2) {
      least_shortfall = worst;
      fruitless = 0;
    } else if (++fruitless > 3) {
      if (!hand_over()) return Status::stagnated;
      fruitless = 0;
    }

    Status status = Status::converged;
    const double tighter = residual_ / worst / 4;
    if (iteration_->is_local() && parts_.error_bound().exists() && fruitless == 0 &&
        !rule_.at_rounding_floor(space_, tighter)) {
      status = correct({std::max(tighter, iteration_->reach() * residual_)});
    } else {
      status = measure_error(shortfall);
    }
    if (status != Status::converged && status != Status::stagnated &&
        status != Status::max_iterations)
      return status;
  }
  return Status::breakdown;
}

/// Estimates the error by the cheapest means that settles it, and records that in the result.
template <class Scalar>
typename OuterLoop<Scalar>::Shortfall OuterLoop<Scalar>::judge(bool residual_settled) {
  const double from_norm = residual_ == 0 ? 0
                                          : std::min(parts_.error_bound().from_norm(residual_),
                                                     residual_ * parts_.iteration().inverse_norm());
  Allowance allowance = rule_.allowance(space_, from_norm < HUGE_VAL);
  if (from_norm > allowance.error && from_norm < HUGE_VAL)
    allowance = rule_.allowance(space_, false);
  double error = std::min(measured_error_, from_norm);
  if (error > allowance.error) error = std::min(error, bound_on_error());
  const auto share = [&](double of) { return error == 0 ? 0 : error / of; };
  if (error < HUGE_VAL) result_.error_estimate = share(allowance.scale);
  result_.spread = allowance.scale;

  double excess = residual_settled || residual_is_small() ? 0 : residual_ / target_;
  // The imbalance costs a pass, and is worth knowing only near the end.
  if (residual_ > 0 && (error <= allowance.error || measured_error_ == HUGE_VAL)) {
    excess = std::max(excess, rule_.imbalance(space_, residual_));
  }
  return {allowance.error, share(allowance.error), excess};
}

template <class Scalar>
double OuterLoop<Scalar>::bound_on_error() {
  if (!parts_.error_bound().exists()) return HUGE_VAL;
  first_.reset();
  const double scale = unit_scale(residual_, 1, a_.grid().whole());
  a_.residual(space_, b_, x_, scale, iteration_->residual());
  return parts_.error_bound().from_cells(space_, iteration_->residual()) / scale;
}

/// Corrects x from its true residual. The size of that correction bounds the error that is left.
template <class Scalar>
Status OuterLoop<Scalar>::measure_error(const Shortfall& shortfall) {
  if (!iteration_->sees_weak_modes() && parts_.symmetric() && !hand_over()) {
    measured_error_ = HUGE_VAL;
    return Status::stagnated;
  }
  if (!iteration_->largest_step()) return solve_loosely();
  const double goal = shortfall.of_residual > 1 ? residual_ / shortfall.of_residual / 2 : HUGE_VAL;
  const Status status = correct(
      {std::max(goal, iteration_->reach() * residual_), shortfall.allowed_error / error_per_step});
  if (status == Status::converged) {
    measured_error_ = error_per_step * iteration_->largest_step().value_or(0) / scale_;
  }
  return status;
}

template <class Scalar>
Status OuterLoop<Scalar>::solve_loosely() {
  Field<Scalar>& e = parts_.correction(space_);
  // The goal holds for the residual over the diagonal, or rounding in heavy rows could hide the
  // light ones.
  const CentreRange& centres = parts_.centres();
  double goal = residual_ / 100;
  double hidden = 0;
  if (centres.sign() != 0 && centres.min != centres.max) {
    const double lightest = std::min(std::abs(centres.min), std::abs(centres.max));
    const double scale = unit_scale(residual_, 1, a_.grid().whole());
    a_.residual(space_, b_, x_, scale, e);
    Jacobi<Scalar>(a_, lightest).apply(space_, e, e);
    goal = norm(space_, e) / scale / 100;
    if (iteration_->records() && goal < iteration_->reach() * residual_) {
      if (hand_over()) return Status::converged;
      hidden = iteration_->reach() * residual_ / lightest;
    }
  }
  goal = std::max(goal, iteration_->reach() * residual_);
  e.set_zero(space_);
  first_.reset();
  const Status status = run({goal}, e);
  if (status == Status::breakdown) return status;
  const bool reached = status == Status::converged &&
                       (!iteration_->records() || result_.history.back() <= residual_ / 100);
  parts_.floating().set_means(space_, std::vector<double>(means_.size()), e);
  if (reached) measured_error_ = 2 * largest_magnitude(space_, e) + hidden;
  axpby(space_, 1, e, 1, x_);
  return settle_x(status);
}

/// Iterates on the residual of x, and adds the result to `target`.
template <class Scalar>
Status OuterLoop<Scalar>::run(const Aim& aim, Field<Scalar>& target) {
  const auto first = std::exchange(first_, std::nullopt);
  measured_error_ = HUGE_VAL;
  scale_ = unit_scale(residual_, iteration_->residual_size(), a_.grid().whole());
  // A scale this near to 1 does little for the range, and so is not worth a pass.
  const int exponent = std::abs(std::ilogb(scale_));
  const bool scales_itself = first && first->stored && iteration_->scales_residual() &&
                             exponent <= std::numeric_limits<Scalar>::max_exponent / 2;
  const bool unscaled = first && !scales_itself && exponent <= iteration_->max_exponent() / 32;
  if (unscaled) scale_ = 1;
  const auto go_on = [this] {
    const double relative = result_.history.back() / result_.rhs_norm;
    return !a_.grid().ranks().agreed_to_stop(monitor_ && !monitor_(result_.iterations, relative));
  };
  const auto record = [&](double scaled_norm) {
    result_.history.push_back(scaled_norm / scale_);
    ++result_.iterations;
    return go_on();
  };
  const Goal goal{scale_ * aim.residual_norm,
                  parts_.most_iterations(*iteration_, result_.iterations),
                  record,
                  go_on,
                  parts_.options().control == Control::host ? &result_.step_seconds : nullptr,
                  aim.largest_step ? std::optional(scale_ * *aim.largest_step) : std::nullopt,
                  std::exchange(has_run_, true),
                  scales_itself ? scale_ : 1,
                  result_.floating_regions > 0};
  if (unscaled && first->x_is_zero && iteration_->reads_once() && !a_.fixed().any()) {
    return iteration_->run_from_zero(space_, goal, b_, target);
  }
  Field<Scalar>& r = iteration_->residual();
  if (!scales_itself && (!unscaled || !first->stored)) a_.residual(space_, b_, x_, scale_, r);
  // Rounding leaves a part that no x can remove, and on which CG would diverge.
  parts_.floating().remove_net_sources(space_, r);
  return iteration_->run(space_, goal, 1 / scale_, target);
}

/// After a run that ended so, restores the means of floating regions and finds the residual's norm.
template <class Scalar>
Status OuterLoop<Scalar>::settle_x(Status status) {
  parts_.floating().set_means(space_, means_, x_);
  // Such a method can start its next run from what this pass stores.
  if (iteration_->scales_residual()) {
    first_ = first_residual(space_, a_, b_, x_, iteration_->residual(), false);
  }
  residual_ = first_ ? first_->residual : a_.residual_norm(space_, b_, x_);
  if (iteration_->records() || status != Status::converged) return status;
  result_.history.push_back(residual_);
  ++result_.iterations;
  const bool stop = monitor_ && !monitor_(result_.iterations, residual_ / result_.rhs_norm);
  return a_.grid().ranks().agreed_to_stop(stop) ? Status::interrupted : status;
}

/// A run on x.
template <class Scalar>
Status OuterLoop<Scalar>::correct(const Aim& aim) {
  const Status status = run(aim, x_);
  return settle_x(status);
}

template class OuterLoop<float>;
template class OuterLoop<double>;

}  // namespace stencilcg
