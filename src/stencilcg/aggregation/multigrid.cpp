#include "stencilcg/aggregation/multigrid.hpp"

#include "stencilcg/aggregation/cycle_steps.hpp"
#include "stencilcg/grid/vector_operations.hpp"

namespace stencilcg::aggregation {
namespace {

/// The inverse roots of Chebyshev's quadratic on [0.4, 2]. The eigenvalues of a definite
/// seven-point operator over its diagonal are below 2, and those above 0.4 are the ones that
/// merging cannot see.
constexpr float first_weight = 1 / (1.2F + 0.8F * 0.70710678F);
constexpr float second_weight = 1 / (1.2F - 0.8F * 0.70710678F);

/// y = scale x + kept y, between precisions. With nothing kept, y is not read.
template <class To, class From>
void convert_field(const ExecutionSpace& space, To scale, const Field<From>& x, To kept,
                   Field<To>& y) {
  const auto from = Global<const From>::of(x);
  const auto to = Global<To>::of(y);
  for_each_segment(
      space, "stencilcg::multigrid::convert", x.grid().part(), {0, x.extents().zdim},
      KOKKOS_LAMBDA(Index i, Index j, Interval segment) {
        const From* const source = from(i, j);
        To* __restrict const target = to(i, j);
        for (Index k = segment.begin; k < segment.end; ++k) {
          target[k] = scale * static_cast<To>(source[k]) + (kept == 0 ? 0 : kept * target[k]);
        }
      });
}

}  // namespace

template <class Scalar>
Multigrid<Scalar>::Multigrid(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                             const Survey& survey)
    : a_(a),
      scale_(a.centres().normalising_scale()),
      finest_(space, a.grid()),
      coarser_(build_levels(space, a, scale_,
                            plan_coarsening(a.grid().whole(), {survey.strength_i, survey.strength_j,
                                                               survey.strength_k}),
                            finest_)) {}

/// Sets the level's u from its f. `next` is the number of the coarser level.
template <class Scalar>
template <class Matrix>
void Multigrid<Scalar>::cycle(const ExecutionSpace& space, const Matrix& matrix, Level& level,
                              std::size_t next) const {
  const float* const inverse = level.inverse_diagonal.data();
  const auto start = [&](float weight, Field<float>& to) {
    sweep(space, "stencilcg::multigrid::start", to,
          StartRelaxing{{}, inverse, level.f.data(), to.data(), weight});
  };
  const auto relax = [&](float weight, const Field<float>& from, Field<float>& to) {
    stencil_sweep(space, "stencilcg::multigrid::relax", from,
                  Relax<Matrix>{matrix, inverse, level.f.data(), from.data(), to.data(), weight});
  };
  if (next == coarser_.size()) return start(1, level.u);
  CoarseLevel& coarse = coarser_[next];

  start(first_weight, level.spare);
  relax(second_weight, level.spare, level.u);
  relax(0, level.u, level.spare);
  level.halo.run(space, level.spare.columns());
  for_each_segment(space, "stencilcg::multigrid::restrict", coarse.over_finer,
                   {0, coarse.f.extents().zdim},
                   AddChildren{coarse.from_finer, Global<const float>::of(level.spare),
                               Global<float>::of(coarse.f)});
  coarse.gather.run(space, coarse.f.columns());

  cycle(space,
        CoarseMatrix{coarse.south.data(), coarse.east.data(), coarse.top.data(),
                     coarse.diagonal.data()},
        coarse, next + 1);

  coarse.halo.run(space, coarse.u.columns());
  for_each_segment(
      space, "stencilcg::multigrid::interpolate", level.u.grid().part(),
      {0, level.u.extents().zdim},
      AddParent{coarse.from_finer, Global<const float>::of(coarse.u),
                Global<const float>::of(level.inverse_diagonal), Global<float>::of(level.u)});
  relax(first_weight, level.u, level.spare);
  relax(second_weight, level.spare, level.u);
}

template <class Scalar>
void Multigrid<Scalar>::apply(const ExecutionSpace& space, const Field<Scalar>& x,
                              Field<Scalar>& y) const {
  require_same(a_.grid(), x.grid(), "x");
  require_same(a_.grid(), y.grid(), "y");
  precondition(space, x);
  redirect(space, 0, y);
}

template <class Scalar>
double Multigrid<Scalar>::precondition(const ExecutionSpace& space, const Field<Scalar>& r) const {
  convert_field(space, 1.0F, r, 0.0F, finest_.f);
  cycle(space, FineMatrix<Scalar>{a_.columns().data(), static_cast<Scalar>(scale_)}, finest_, 0);
  return scale_ * dot(space, finest_.f, finest_.u);
}

template <class Scalar>
void Multigrid<Scalar>::redirect(const ExecutionSpace& space, double beta, Field<Scalar>& p) const {
  convert_field(space, static_cast<Scalar>(scale_), finest_.u, static_cast<Scalar>(beta), p);
}

template class Multigrid<float>;
template class Multigrid<double>;

}  // namespace stencilcg::aggregation
