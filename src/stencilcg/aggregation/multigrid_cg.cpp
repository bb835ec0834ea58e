#include "stencilcg/aggregation/multigrid_cg.hpp"

#include <cmath>
#include <utility>

#include "stencilcg/grid/sweep.hpp"

namespace stencilcg::aggregation {
namespace {

/// p.Ap
template <class Scalar>
struct Curvature : StencilKernel<Scalar, Scalar, 1> {
  const Scalar* p;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    // p is zero in the fixed cells, so the product needs no mask.
    const auto star = site.around(p);
    sums.add(0, star.centre * this->product(site, column, star, 0));
  }
};

/// e += alpha p and r -= alpha A p, summing r.r.
template <class Scalar>
struct Descend : StencilKernel<Scalar, Scalar, 1> {
  Scalar alpha;
  const Scalar* p;
  Scalar* e;
  Scalar* r;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const auto star = site.around(p);
    const auto residual = site.load(r) - alpha * this->product(site, column, star);
    site.store(e, site.load(e) + alpha * star.centre);
    site.store(r, residual);
    sums.add(0, residual * residual);
  }
};

}  // namespace

template <class Scalar>
MultigridCg<Scalar>::MultigridCg(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                                 std::shared_ptr<const Multigrid<Scalar>> multigrid)
    : StepwiseIteration<Scalar>(space, a.grid()),
      a_(a),
      multigrid_(std::move(multigrid)),
      p_(space, "stencilcg::cg::p", a.grid()) {}

template <class Scalar>
Status MultigridCg<Scalar>::iterate(const ExecutionSpace& space, const Goal& goal, Field<Scalar>& e,
                                    Field<Scalar>& r) {
  double rho = 0;
  for (Index k = 0; k < goal.max_iterations; ++k) {
    goal.timed(space, "precondition", [&] {
      const double previous_rho = std::exchange(rho, multigrid_->precondition(space, r));
      multigrid_->redirect(space, k == 0 ? 0 : rho / previous_rho, p_);
    });
    const double p_w =
        stencil_sweep(space, "stencilcg::cg::curvature", p_, Curvature<Scalar>{{a_}, p_.data()})[0];
    if (!std::isfinite(p_w)) return Status::breakdown;
    if (p_w * a_.centres().sign() <= 0) return Status::indefinite;

    const Descend<Scalar> step{{a_}, static_cast<Scalar>(rho / p_w), p_.data(), e.data(), r.data()};
    const double r_norm = std::sqrt(sweep(space, "stencilcg::cg::descend", p_, step)[0]);
    const bool go_on = goal.record(r_norm);
    if (r_norm <= goal.residual_norm) return Status::converged;
    if (!go_on) return Status::interrupted;
  }
  return Status::max_iterations;
}

template class MultigridCg<float>;
template class MultigridCg<double>;

}  // namespace stencilcg::aggregation
