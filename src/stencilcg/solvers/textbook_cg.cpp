#include "stencilcg/solvers/textbook_cg.hpp"

#include <cmath>
#include <utility>

#include "stencilcg/grid/vector_operations.hpp"

namespace stencilcg {

template <class Scalar>
TextbookCg<Scalar>::TextbookCg(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                               Formatted<Scalar> matrix,
                               std::shared_ptr<const LinearOperator<Scalar>> preconditioner,
                               IterationCost preconditioner_cost)
    : sign_(a.centres().sign()),
      matrix_(std::move(matrix)),
      preconditioner_(std::move(preconditioner)),
      preconditioner_cost_(preconditioner_cost),
      e_(space, "stencilcg::cg::e", a.grid()),
      r_(space, "stencilcg::cg::r", a.grid()),
      p_(space, "stencilcg::cg::p", a.grid()),
      w_(space, "stencilcg::cg::w", a.grid()) {}

template <class Scalar>
Status TextbookCg<Scalar>::run(const ExecutionSpace& space, const Goal& goal, double weight,
                               Field<Scalar>& x) {
  e_.set_zero(space);
  const Status status = iterate(space, goal);
  if (status != Status::breakdown) axpby(space, weight, e_, 1, x);
  return status;
}

template <class Scalar>
Status TextbookCg<Scalar>::iterate(const ExecutionSpace& space, const Goal& goal) {
  const auto timed = [&](const char* step, const auto& work) { goal.timed(space, step, work); };
  const auto timed_dot = [&](const auto& x, const auto& y) { return goal.timed_dot(space, x, y); };

  // z is dead by the time that w is needed, so they share a field.
  Field<Scalar>& z = preconditioner_ ? w_ : r_;
  double r_r = timed_dot(r_, r_);
  double rho = 0;
  for (Index k = 0; k < goal.max_iterations; ++k) {
    if (preconditioner_) timed("precondition", [&] { preconditioner_->apply(space, r_, z); });
    const double previous_rho = std::exchange(rho, preconditioner_ ? timed_dot(r_, z) : r_r);
    const double beta = k == 0 ? 0 : rho / previous_rho;
    timed("update", [&] { axpby(space, 1, z, beta, p_); });

    timed("product", [&] { matrix_.product->apply(space, p_, w_); });
    const double p_w = timed_dot(p_, w_);
    if (!std::isfinite(p_w)) return Status::breakdown;
    if (p_w * sign_ <= 0) return Status::indefinite;

    const double alpha = rho / p_w;
    timed("update", [&] {
      axpby(space, alpha, p_, 1, e_);
      axpby(space, -alpha, w_, 1, r_);
    });
    r_r = timed_dot(r_, r_);
    const bool go_on = goal.record(std::sqrt(r_r));
    if (std::sqrt(r_r) <= goal.residual_norm) return Status::converged;
    if (!go_on) return Status::interrupted;
  }
  return Status::max_iterations;
}

template <class Scalar>
IterationCost TextbookCg<Scalar>::cost() const {
  const IterationCost plain{cg_flops(false), 14.0 * sizeof(Scalar) + matrix_.bytes_per_cell};
  if (!preconditioner_) return plain;
  // With a preconditioner comes a third dot.
  return {plain.flops + 2 + preconditioner_cost_.flops,
          plain.bytes + 2 * sizeof(Scalar) + preconditioner_cost_.bytes};
}

template class TextbookCg<float>;
template class TextbookCg<double>;

}  // namespace stencilcg
