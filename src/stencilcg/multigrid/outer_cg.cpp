#include "stencilcg/multigrid/outer_cg.hpp"

#include <algorithm>
#include <cmath>

#include "stencilcg/grid/extremes.hpp"

namespace stencilcg::multigrid {
namespace {

/// u += beta p
template <class Real>
void redirect(const ExecutionSpace& space, const Level<Real>& level, Real beta) {
  Real* const u = level.u;
  const Real* const p = level.p;
  for_each_pack<WidePack<Real>>(
      space, "stencilcg::multigrid::redirect", level.arrays().nodes,
      KOKKOS_LAMBDA(WidePack<Real> at) { at.store(u, at.load(u) + beta * at.load(p)); });
}

/// Takes a step along p, and sums the squares of the new residual. If it `Adds`, that step and the
/// one before go into e.
template <class Real, bool Adds>
struct TakeStep {
  Real alpha;
  const Weight<Real>* diagonal;
  const Real* image;
  Real* g;
  typename OuterCg<Real>::Correction earlier;
  const Real *last_p, *p;
  double* e;

  template <class Sums>
  STENCILCG_INLINE void operator()(WidePack<Real> at, Sums& sums) const {
    const auto scaled = at.load(g) - alpha * at.load(image);
    const auto r = at.load(diagonal) * scaled;
    sums.add(0, r * r);
    if constexpr (Adds) {
      using Part = WidePack<double>;
      constexpr int parts = WidePack<Real>::span / Part::span;
      Pack<double, max_lanes<double>> totals[parts];
      for (int n = 0; n < parts; ++n) {
        const Part part{at.first + n * Part::span};
        totals[n] = earlier.length * convert<double>(part.load(last_p)) +
                    static_cast<double>(alpha) * convert<double>(part.load(p));
        if (earlier.stored) totals[n] = totals[n] + part.load(e);
      }
      for (int n = 0; n < parts; ++n) Part{at.first + n * Part::span}.store(e, totals[n]);
    }
    at.store(g, scaled);
  }
};

/// In the cycle's last result, which the new p and the last give again.
template <class Real>
double largest_in_cycle(const ExecutionSpace& space, const Level<Real>& level, Real beta) {
  const Weight<Real>* const diagonal = level.arrays().diagonal;
  const Real* const p = level.p;
  const Real* const last_p = beta == 0 ? p : level.u;
  const auto own = reduce_nodes<Largest<Real>>(
      space, "stencilcg::multigrid::largest_step", level.arrays().nodes, KOKKOS_LAMBDA(int n) {
        const Real value = p[n] - beta * last_p[n];
        return Largest<Real>::of(diagonal[n] > 0 ? value : 0);
      });
  return level.halo.ranks().max(own.magnitude());
}

/// Rounding leaves a net source in each floating region, on which CG diverges once the rest of the
/// residual has less energy. In a poor conductor that can be long before the norm is small.
class NoiseWatch {
 public:
  /// Takes each iteration's u.r, and the length of its step.
  bool has_taken_over(double energy, double alpha) {
    const double least = std::exchange(least_, std::min(least_, energy));
    return least < HUGE_VAL && (energy > 4 * least || std::abs(alpha) > Step::longest);
  }

 private:
  double least_ = HUGE_VAL;
};

}  // namespace

template <class Real>
OuterCg<Real>::OuterCg(const ExecutionSpace& space, Hierarchy<Real>& hierarchy,
                       Workspace& workspace)
    : level_(hierarchy.levels().front()),
      cycle_(space, hierarchy, Cycle<Real>::dense_nodes_for(level_.unknowns), workspace.kept),
      image_(zero_vector<Real>(space, level_.arrays().size, workspace.scratch)) {}

template <class Real>
Real OuterCg<Real>::precondition(const ExecutionSpace& space, const Goal& goal) {
  const bool follows = curvature_ > 0;
  double u_a_p = 0;
  goal.timed(space, "precondition",
             [&] { u_a_p = cycle_.run(space, CycleKind::k, follows ? image_ : nullptr); });
  return static_cast<Real>(follows ? -u_a_p / curvature_ : 0);
}

template <class Real>
Status OuterCg<Real>::drop_direction(Status status) {
  std::swap(level_.u, level_.p);
  curvature_ = 0;
  return status;
}

// The product is that of the rounded p. With a recurrence for it, the rounding of p in f32 would
// stay in the true residual, magnified by the condition number.
template <class Real>
StepSums OuterCg<Real>::next_direction(const ExecutionSpace& space, Real beta) {
  if (beta != 0) redirect(space, level_, beta);
  std::swap(level_.u, level_.p);
  level_.halo.exchange(space, level_.p);
  return level_.with_lattice([&]<class Matrix>(const Matrix& matrix) {
    return sum_packs<WidePack<Real>, 3>(
        space, "stencilcg::multigrid::direction", matrix.nodes,
        MeasureStep<Matrix>{matrix, level_.g, level_.p, nullptr, image_}, level_.halo.ranks());
  });
}

template <class Real>
double OuterCg<Real>::take_step(const ExecutionSpace& space, Real alpha, Correction& correction,
                                double* e) {
  const auto launch = [&](auto adds) {
    const TakeStep<Real, decltype(adds)::value> kernel{
        alpha, level_.arrays().diagonal, image_, level_.g, correction, level_.u, level_.p, e};
    return sum_packs<WidePack<Real>, 1>(space, "stencilcg::multigrid::step", level_.arrays().nodes,
                                        kernel, level_.halo.ranks())[0];
  };
  const bool adds = correction.length != 0;
  const double squares = adds ? launch(std::true_type{}) : launch(std::false_type{});
  correction = adds ? Correction{true, 0} : Correction{correction.stored, alpha};
  return std::sqrt(squares);
}

template <class Real>
typename OuterCg<Real>::Outcome OuterCg<Real>::run(const ExecutionSpace& space, const Goal& goal,
                                                   double unit, double* e) {
  if (!goal.continues) curvature_ = 0;
  Outcome outcome{Status::max_iterations, 0, 0};
  const auto end = [&](Status status) { return outcome.status = status, outcome; };
  NoiseWatch noise;
  while (outcome.iterations < goal.max_iterations) {
    const Real beta = precondition(space, goal);
    StepSums sums;
    goal.timed(space, "product", [&] { sums = next_direction(space, beta); });
    if (!std::isfinite(sums[u_a_u] + sums[u_r])) return end(Status::breakdown);
    curvature_ = sums[u_a_u];
    const auto alpha = static_cast<Real>(Step::from(sums, 0).alpha);
    if (curvature_ < 0) return end(drop_direction(Status::indefinite));
    if (goal.singular && noise.has_taken_over(sums[u_r], alpha))
      return end(drop_direction(Status::converged));

    const bool first = outcome.iterations++ == 0;
    double residual = 0;
    goal.timed(space, "update", [&] { residual = take_step(space, alpha, outcome.correction, e); });
    const bool go_on = goal.record(residual);
    const bool small_residual = residual <= goal.residual_norm;
    double size = 0;
    if (goal.largest_step && (first || small_residual)) {
      size = unit * largest_in_cycle(space, level_, beta);
      if (first) outcome.first_step = size;
    }
    const bool small_step =
        size <= std::max(goal.largest_step.value_or(0), reach * outcome.first_step);
    if ((small_residual && small_step) || alpha == 0) return end(Status::converged);
    if (!go_on) return end(Status::interrupted);
  }
  return outcome;
}

template class OuterCg<float>;
template class OuterCg<double>;

}  // namespace stencilcg::multigrid
