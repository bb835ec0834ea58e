#include "stencilcg/aggregation/multigrid_cg.hpp"

#include <cmath>
#include <utility>

#include "stencilcg/aggregation/finest_kernel.hpp"
#include "stencilcg/grid/sweep.hpp"

namespace stencilcg::aggregation {
namespace {

/// new p = u + beta p, and its p.Ap
template <class Scalar>
struct Redirect : FinestKernel<Scalar, 1> {
  Scalar beta;
  const float* u;
  const float* p;
  float* new_p;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const auto a = site.around(u);
    const auto b = site.around(p);
    const decltype(a) star{a.west + beta * b.west,     a.east + beta * b.east,
                           a.south + beta * b.south,   a.north + beta * b.north,
                           a.bottom + beta * b.bottom, a.top + beta * b.top,
                           a.centre + beta * b.centre};
    site.store(new_p, star.centre);
    // p is zero in the fixed cells, so the product needs no mask.
    sums.add(0, star.centre * apply_stencil(column.stencil, star));
  }
};

/// e += alpha p and r -= alpha A p, summing r.r. It also gives the next cycle its g.
template <class Scalar>
struct Descend : FinestKernel<Scalar, 1> {
  Scalar alpha;
  const float* p;
  Scalar* e;
  Scalar* r;
  float* g;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const Site own = this->in_solver(site, column);
    const auto star = site.around(p);
    const auto residual = own.load(r) - alpha * this->product(own, column, star);
    own.store(e, own.load(e) + this->scale * (alpha * star.centre));
    own.store(r, residual);
    site.store(g, column.inverse_centre * residual);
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
      directions_(space, "stencilcg::cg::directions", 2 * FieldBlock::room(a.extents())),
      p_(directions_.take(space, a.grid())),
      old_p_(directions_.take(space, a.grid())) {}

template <class Scalar>
Status MultigridCg<Scalar>::iterate(const ExecutionSpace& space, const Goal& goal, Field<Scalar>& e,
                                    Field<Scalar>& r) {
  const Field<float>& u = multigrid_->u();
  multigrid_->take(space, r);
  p_.set_zero(space);
  double rho = HUGE_VAL;
  for (Index k = 0; k < goal.max_iterations; ++k) {
    const double previous_rho = rho;
    goal.timed(space, "precondition", [&] { rho = multigrid_->run(space); });
    std::swap(p_, old_p_);
    const Redirect<Scalar> redirect{
        {a_}, static_cast<Scalar>(rho / previous_rho), u.data(), old_p_.data(), p_.data()};
    const double p_w = stencil_sweep(space, "stencilcg::cg::redirect", u, redirect)[0];
    if (!std::isfinite(p_w)) return Status::breakdown;
    if (p_w <= 0) return Status::indefinite;

    const Descend<Scalar> step{{a_},     static_cast<Scalar>(rho / p_w), p_.data(), e.data(),
                               r.data(), multigrid_->g().data()};
    const double r_norm = std::sqrt(stencil_sweep(space, "stencilcg::cg::descend", p_, step)[0]);
    const bool go_on = goal.record(r_norm);
    if (r_norm <= goal.residual_norm) return Status::converged;
    if (!go_on) return Status::interrupted;
  }
  return Status::max_iterations;
}

template class MultigridCg<float>;
template class MultigridCg<double>;

}  // namespace stencilcg::aggregation
