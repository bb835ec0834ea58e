#include "stencilcg/multigrid/cycle.hpp"

#include <cmath>

namespace stencilcg::multigrid {
namespace {

// Constant aggregates have too much energy, so their corrections fall short and are scaled up
// (Braess, Computing 55, 1995).
constexpr double weight_of_one_cycle = 1.5;
constexpr double weight_of_two_steps = 1.3;

/// A larger DenseCycle takes longer to read than the launches that it saves.
constexpr double most_dense_nodes = 2500;

/// g -= alpha image, for the first of two steps.
template <class Real>
void descend(const ExecutionSpace& space, const Interval& nodes, const StepSums* sums,
             const Real* image, Real* g) {
  for_each_pack<WidePack<Real>>(
      space, "stencilcg::multigrid::descend", nodes, KOKKOS_LAMBDA(WidePack<Real> at) {
        const auto alpha = static_cast<Real>(Step::bounded(*sums, 0).alpha);
        at.store(g, at.load(g) - alpha * at.load(image));
      });
}

/// Replaces u by the sum of both steps.
template <class Real>
void add_steps(const ExecutionSpace& space, const Interval& nodes, const StepSums* sums,
               const Real* p, Real* u) {
  for_each_pack<WidePack<Real>>(
      space, "stencilcg::multigrid::add_steps", nodes, KOKKOS_LAMBDA(WidePack<Real> at) {
        const Step first = Step::bounded(sums[0], 0);
        const Step second = Step::bounded(sums[1], first.curvature);
        at.store(u, static_cast<Real>(first.alpha + second.alpha * second.beta) * at.load(p) +
                        static_cast<Real>(second.alpha) * at.load(u));
      });
}

template <class Matrix>
void relax(KernelSequence<Matrix>& kernels, const Relaxation<Matrix>& step) {
  kernels.add("stencilcg::multigrid::relax", step, step.from);
}

/// Also adds up the product of its result with D y.
template <class Matrix, class Real = typename Matrix::Real>
struct LastRelaxation {
  Relaxation<Matrix> step;
  const Real* y;

  template <class Sums>
  STENCILCG_INLINE void operator()(typename Matrix::Nodes at, Sums& sums) const {
    at.prefetch_later(y);
    const auto u = step.relaxed(at);
    sums.add(0, u * (at.load(step.matrix.diagonal) * at.load(y)));
    at.store(step.to, u);
  }
};

}  // namespace

template <class Real>
Cycle<Real>::Cycle(const ExecutionSpace& space, Hierarchy<Real>& hierarchy, double dense_nodes,
                   Arena& arena)
    : levels_(hierarchy.levels()),
      dense_depth_(levels_.size() - 1),
      dense_{hierarchy.coarsest_inverse(), static_cast<int>(levels_.back().unknowns)},
      takes_two_steps_(levels_.size()),
      sums_(arena.take<StepSums>(2 * std::ssize(levels_))) {
  // A level takes two steps if they cost less than the last level that did. A small one costs its
  // launches and messages, so it gets only a few visits.
  constexpr double small_level = 30000;
  constexpr double most_visits = 8;
  double visits = 1;
  double last = levels_.front().unknowns;
  for (std::size_t n = 1; n + 1 < levels_.size(); ++n) {
    const bool affordable = visits < most_visits || levels_[n].unknowns > small_level;
    if (affordable && least_coarsening * levels_[n].unknowns <= last) {
      takes_two_steps_[n] = true;
      visits *= 2;
      last = levels_[n].unknowns;
    }
    work_ += visits * levels_[n].unknowns / levels_.front().unknowns;
  }
  for (const Level<Real>& level : levels_) {
    // Longer aggregates leave more to the smoother.
    const bool longer = level.merged_twice && level.unknowns > most_dense_nodes;
    smoothers_.push_back(smoothing_weights((smoothers_.empty() ? 2 : 1) + (longer ? 1 : 0)));
  }
  for (; dense_depth_ > 1 && !takes_two_steps_[dense_depth_ - 1]; --dense_depth_) {
    const Level<Real>& level = levels_[dense_depth_ - 1];
    if (level.unknowns > dense_nodes || !level.halo.ranks().alone()) break;
    dense_ = fold(space, level, weight(dense_depth_ - 1, weight_of_one_cycle), dense_, arena);
  }
}

template <class Real>
double Cycle<Real>::weight(std::size_t depth, double full) const {
  const double coarsening = levels_[depth - 1].unknowns / levels_[depth].unknowns;
  return 1 + (full - 1) * std::min(1.0, (coarsening - 1) / 3);
}

template <class Real>
double Cycle<Real>::dense_nodes_for(double unknowns) {
  return on_gpu ? std::min(most_dense_nodes, 2 * std::sqrt(unknowns)) : 0;
}

template <class Real>
double Cycle<Real>::run(const ExecutionSpace& space, CycleKind kind, const Real* y) {
  const Level<Real>& level = levels_.front();
  return level.with_lattice([&]<class Matrix>(const Matrix& matrix) {
    KernelSequence<Matrix> kernels(space, matrix, level.halo);
    const auto last = all_but_last(space, kind, 0, matrix, kernels);
    if (y != nullptr) {
      return kernels.finish("stencilcg::multigrid::last_relax", LastRelaxation<Matrix>{last, y},
                            last.from);
    }
    relax(kernels, last);
    kernels.finish();
    return 0.0;
  });
}

template <class Real>
template <class Matrix>
Relaxation<Matrix> Cycle<Real>::all_but_last(const ExecutionSpace& space, CycleKind kind,
                                             std::size_t depth, const Matrix& matrix,
                                             KernelSequence<Matrix>& kernels) {
  const Level<Real>& level = levels_[depth];
  const Level<Real>& next = levels_[depth + 1];
  const std::vector<double>& weights = smoothers_[depth];
  // The result so far is `factor` times `from`. From zero the first step only scales g, so it is
  // not stored. Later ones go to u and spare in turn, and their number is odd.
  auto factor = static_cast<Real>(weights.front());
  Real* from = level.g;
  const auto other = [&] { return from == level.u ? level.spare : level.u; };
  const auto step = [&](double weight) {
    const Relaxation<Matrix> relaxation{
        matrix, level.g, std::exchange(factor, 1), from, static_cast<Real>(weight), other()};
    from = relaxation.to;
    return relaxation;
  };
  for (std::size_t n = 1; n < weights.size(); ++n) relax(kernels, step(weights[n]));

  kernels.add("stencilcg::multigrid::residual",
              Residual<Matrix>{matrix, level.g, factor, from, other()}, from);
  kernels.finish();
  restrict_to<Real>(space, level.transfer, other(), next.arrays().diagonal, next.g);
  level.gather.exchange(space, next.g);
  const Real scale = solve_coarse(space, kind, depth + 1);
  Real* const corrected = from == level.g ? level.spare : from;
  kernels.add("stencilcg::multigrid::prolong",
              Prolongation<Real>{level.transfer.parents, std::exchange(factor, 1),
                                 std::exchange(from, corrected), scale, next.u, corrected},
              nullptr);

  for (std::size_t n = weights.size() - 1; n > 0; --n) relax(kernels, step(weights[n]));
  return step(weights.front());
}

template <class Real>
// NOLINTNEXTLINE(misc-no-recursion): as deep as the levels
Real Cycle<Real>::solve_coarse(const ExecutionSpace& space, CycleKind kind, std::size_t depth) {
  Level<Real>& level = levels_[depth];
  if (depth == dense_depth_) {
    multiply(space, dense_, level);
    return 1;
  }
  const Graph<Real>& graph = level.graph();
  // NOLINTNEXTLINE(misc-no-recursion)
  const auto cycle = [&] {
    KernelSequence<Graph<Real>> kernels(space, graph, level.halo);
    relax(kernels, all_but_last(space, kind, depth, graph, kernels));
    kernels.finish();
  };
  cycle();
  if (kind == CycleKind::v || !takes_two_steps_[depth]) return weight(depth, weight_of_one_cycle);

  StepSums* const sums = sums_ + 2 * depth;
  const auto measure = [&](const Real* p, StepSums* kept) {
    level.halo.exchange(space, level.u);
    sum_packs<typename Graph<Real>::Nodes>(
        space, "stencilcg::multigrid::measure", graph.nodes,
        MeasureStep<Graph<Real>>{graph, level.g, level.u, p, level.spare}, level.halo.ranks(),
        kept);
  };
  measure(nullptr, sums);
  descend(space, graph.nodes, sums, level.spare, level.g);
  std::swap(level.u, level.p);
  cycle();
  measure(level.p, sums + 1);
  add_steps(space, graph.nodes, sums, level.p, level.u);
  return weight(depth, weight_of_two_steps);
}

template class Cycle<float>;
template class Cycle<double>;

}  // namespace stencilcg::multigrid
