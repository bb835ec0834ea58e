#include "stencilcg/solvers/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stencilcg/grid/input_error.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/operators/symmetry.hpp"
#include "stencilcg/preconditioners/jacobi.hpp"
#include "stencilcg/solvers/automatic.hpp"
#include "stencilcg/solvers/band_cholesky.hpp"
#include "stencilcg/solvers/fused_cg.hpp"
#include "stencilcg/solvers/modal_iteration.hpp"
#include "stencilcg/solvers/textbook_cg.hpp"
#include "stencilcg/sparse/floating_region.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
void require_solvable(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                      const SolverOptions& options) {
  if (!std::isfinite(options.rtol) || options.rtol < 0) {
    throw InputError("rtol must be finite and not negative");
  }
  if (options.max_iterations < 0) throw InputError("max_iterations must not be negative");
  if (options.method == Method::cholesky) require_one_rank(a.grid().ranks(), "method cholesky");
  if (const auto asymmetry = find_asymmetry(space, a)) {
    const std::string method = options.method == Method::cg ? "CG" : "Cholesky";
    throw InputError(method + " needs a symmetric operator, but " + *asymmetry);
  }
  if (options.refuse_floating) require_no_floating_region(space, a);
}

bool may_be_modal(const SolverOptions& options) {
  return options.preconditioner == Preconditioner::modal ||
         (options.preconditioner == Preconditioner::automatic && options.format == Format::stencil);
}

/// Only the textbook's steps can use a matrix. What would leave it unused is refused.
SolverOptions suited_to_format(SolverOptions options) {
  if (options.format == Format::stencil) return options;
  if (options.method == Method::cholesky) throw InputError("method cholesky needs format stencil");
  if (options.preconditioner == Preconditioner::modal) {
    throw InputError(
        "preconditioner modal needs format stencil; with a matrix, take jacobi or none");
  }
  options.control = Control::host;
  return options;
}

/// The power of two that brings the root mean square of a field with this norm to about one.
double unit_scale(double norm, const Extents& extents) {
  const int exponent = std::ilogb(std::sqrt(extents.cells())) - std::ilogb(norm);
  return std::ldexp(1.0, std::clamp(exponent, -1000, 1000));
}

}  // namespace

template <class Scalar>
Solver<Scalar>::Solver(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                       const SolverOptions& options)
    : a_(a), options_(suited_to_format(options)) {
  const ProfilingRegion region("stencilcg::set_up");
  require_solvable(space, a, options);
  matrix_ = in_format(space, a, options.format);
  Preconditioner& chosen = options_.preconditioner;
  if (options.method == Method::cholesky) chosen = Preconditioner::none;
  Survey facts{};
  if (may_be_modal(options_)) facts = survey(space, a);
  if (chosen == Preconditioner::automatic) {
    chosen = may_be_modal(options_)
                 ? fastest_preconditioner(a.grid().whole(), a.centres(), facts, options.rtol)
                 : diagonal_preconditioner(a.centres());
  }
  const bool jacobi = chosen == Preconditioner::jacobi;
  if (jacobi) preconditioner_ = std::make_shared<Jacobi<Scalar>>(a);

  if (options.method == Method::cholesky) {
    iteration_ = std::make_unique<BandCholesky<Scalar>>(space, a);
  } else if (chosen == Preconditioner::modal) {
    iteration_ = std::make_unique<ModalIteration<Scalar>>(space, a, facts);
  } else if (options_.control == Control::device) {
    iteration_ = std::make_unique<FusedCg<Scalar>>(space, a, jacobi);
  } else {
    iteration_ = std::make_unique<TextbookCg<Scalar>>(space, a, matrix_, preconditioner_);
  }
  fence(space, "stencilcg::Solver");
}

template <class Scalar>
double Solver<Scalar>::bytes(const Extents& extents, const SolverOptions& options) {
  const Control control = suited_to_format(options).control;
  if (options.method == Method::cholesky) return BandCholesky<Scalar>::bytes(extents);
  const int cg_fields =
      control == Control::device ? FusedCg<Scalar>::field_count : TextbookCg<Scalar>::field_count;
  const double cg = cg_fields * Field<Scalar>::bytes(extents);
  if (!may_be_modal(options)) return cg + format_bytes<Scalar>(extents, options.format);
  return std::max(cg, ModalIteration<Scalar>::bytes(extents));
}

/// Iterates on the residual of x until its own residual reaches `goal`, and adds the result to x.
template <class Scalar>
Status Solver<Scalar>::correct(const ExecutionSpace& space, const Field<Scalar>& b,
                               Field<Scalar>& x, double residual_norm, double goal,
                               const Monitor& monitor, SolveResult& result) {
  const double scale = unit_scale(residual_norm, a_.grid().whole());
  a_.residual(space, b, x, scale, iteration_->residual());
  const auto go_on = [&] {
    const double relative = result.history.back() / result.rhs_norm;
    return !a_.grid().ranks().agreed_to_stop(monitor && !monitor(result.iterations, relative));
  };
  const auto record = [&](double scaled_norm) {
    result.history.push_back(scaled_norm / scale);
    ++result.iterations;
    return go_on();
  };
  StepTimes* const step_seconds =
      options_.control == Control::host ? &result.step_seconds : nullptr;
  return iteration_->run(
      space,
      {scale * goal, options_.max_iterations - result.iterations, record, go_on, step_seconds},
      1 / scale, x);
}

template <class Scalar>
SolveResult Solver<Scalar>::solve(const ExecutionSpace& space, const Field<Scalar>& b,
                                  Field<Scalar>& x, const Monitor& monitor) {
  const ProfilingRegion region("stencilcg::solve");
  a_.grid().ranks().forget_wish_to_stop();
  SolveResult result;
  result.rhs_norm = norm(space, b);
  if (result.rhs_norm == 0) x.set_zero(space);
  const double target = options_.rtol * result.rhs_norm;
  double residual = a_.residual_norm(space, b, x);
  result.history.push_back(residual);

  // `converged` here means that nothing but the true residual speaks against it.
  Status status = a_.centres().sign() == 0 ? Status::indefinite : Status::converged;
  double goal = target;
  for (Index run = 0; status == Status::converged && std::isfinite(residual) && residual > target &&
                      result.iterations < options_.max_iterations;
       ++run) {
    // Below one rounding error of its start, an iteration's own residual means nothing.
    const double floor = std::numeric_limits<Scalar>::epsilon() * residual;
    status = correct(space, b, x, residual, std::max(goal, floor), monitor, result);
    result.restarts = run;
    const double before = std::exchange(residual, a_.residual_norm(space, b, x));
    const bool only_rounding_left = result.history.back() < residual / 4;
    if (status == Status::converged && only_rounding_left && residual > before / 2) {
      status = Status::stagnated;
    }
    // Leave room for the rounding that this run ended with.
    goal *= run == 0 ? 0.9 : 0.5;
  }

  if (!std::isfinite(residual) || !std::isfinite(result.rhs_norm)) {
    result.status = Status::breakdown;
  } else if (residual <= target) {
    result.status = Status::converged;
  } else {
    result.status = status == Status::converged ? Status::max_iterations : status;
  }
  if (result.status == Status::indefinite) result.failed_pivot = iteration_->failed_pivot();
  result.relative_residual = residual == 0 ? 0 : residual / result.rhs_norm;
  return result;
}

template class Solver<float>;
template class Solver<double>;

}  // namespace stencilcg
