#include "stencilcg/multigrid/cycle.hpp"

#include <cmath>

#include "stencilcg/multigrid/fused_levels.hpp"
#include "stencilcg/multigrid/smoother.hpp"

namespace stencilcg::multigrid {
namespace {

// Constant aggregates have too much energy, so their corrections fall short and are scaled up
// (Braess, Computing 55, 1995).
constexpr double weight_of_one_cycle = 1.5;
constexpr double weight_of_two_steps = 1.3;

/// Also adds up the product of its result with D y.
template <class Matrix, class Real = typename Matrix::Real>
struct LastRelaxation {
  Relaxation<Matrix> step;
  const Real* y;

  template <class Sums>
  STENCILCG_INLINE void operator()(typename Matrix::Nodes at, Sums& sums) const {
    const auto u = step.relaxed(at);
    sums.add(0, u * (at.load(step.matrix.diagonal) * at.load(y)));
    at.store(step.to, u);
  }
};

}  // namespace

SmallLevels SmallLevels::under(double unknowns) {
  if (!on_gpu) return {};
  // Past 2,500 nodes, a dense matrix takes longer to read than the launches that it saves.
  return {60000, std::min(2500.0, 2 * std::sqrt(unknowns))};
}

template <class Real>
Cycle<Real>::Cycle(const ExecutionSpace& space, Hierarchy<Real>& hierarchy,
                   const SmallLevels& small, Arena& arena)
    : levels_(hierarchy.levels()),
      fused_nodes_(small.fused),
      dense_depth_(levels_.size() - 1),
      dense_{hierarchy.coarsest_inverse(), static_cast<int>(levels_.back().unknowns)},
      takes_two_steps_(levels_.size()),
      sums_(arena.take<StepSums>(2 * std::ssize(levels_))) {
  // A level takes two steps if they cost less than the last level that did. The smallest levels
  // cost their launches and messages, which only a large grid can afford more of.
  const double most_visits = levels_.front().unknowns > 4e6 ? 16 : 8;
  double visits = 1;
  double last = levels_.front().unknowns;
  for (std::size_t n = 1; n + 1 < levels_.size(); ++n) {
    if (visits < most_visits && least_coarsening * levels_[n].unknowns <= last) {
      takes_two_steps_[n] = true;
      visits *= 2;
      last = levels_[n].unknowns;
    }
    work_ += visits * levels_[n].unknowns / levels_.front().unknowns;
  }
  for (; dense_depth_ > 1 && !takes_two_steps_[dense_depth_ - 1]; --dense_depth_) {
    const Level<Real>& level = levels_[dense_depth_ - 1];
    if (level.unknowns > small.dense || !level.halo.ranks().alone()) break;
    dense_ = fold(space, level, weight_of_one_cycle, dense_, arena);
  }
}

template <class Real>
double Cycle<Real>::run(const ExecutionSpace& space, CycleKind kind, const Real* y) {
  const Level<Real>& level = levels_.front();
  return level.with_lattice([&]<class Matrix>(const Matrix& matrix) {
    const auto step = [&](Real factor, Real* from, Real weight, Real* to) {
      level.halo.exchange(space, from);
      return Relaxation<Matrix>{matrix, level.g, factor, from, weight, to};
    };
    // From zero the first step only scales g, so it is not stored.
    step(first_weight, level.g, second_weight, level.u).run(space);
    correct(space, kind, 0, matrix, 1, level.u, level.u);
    step(1, level.u, second_weight, level.spare).run(space);
    const auto last = step(1, level.spare, first_weight, level.u);
    if (y == nullptr) return last.run(space), 0.0;
    return sum_packs<typename Matrix::Nodes, 1>(space, "stencilcg::multigrid::last_relax",
                                                matrix.nodes, LastRelaxation<Matrix>{last, y},
                                                level.halo.ranks())[0];
  });
}

template <class Real>
template <class Matrix>
void Cycle<Real>::correct(const ExecutionSpace& space, CycleKind kind, std::size_t depth,
                          const Matrix& matrix, Real factor, Real* smoothed, Real* to) {
  const Level<Real>& level = levels_[depth];
  const Level<Real>& next = levels_[depth + 1];
  level.halo.exchange(space, smoothed);
  find_residual(space, matrix, level.g, factor, smoothed, level.spare);
  restrict_to<Real>(space, level.transfer, level.spare, next.arrays().diagonal, next.g);
  level.gather.exchange(space, next.g);
  const Correction<Real> correction = solve_coarse(space, kind, depth + 1);
  const bool blended = correction.sums != nullptr;
  if (blended) store_blend(space, next.arrays().nodes, correction, next.u);
  add_prolonged<Real>(space, level.transfer, matrix.nodes, factor, smoothed,
                      blended ? 1 : correction.weight, next.u, to);
}

template <class Real>
// NOLINTNEXTLINE(misc-no-recursion): as deep as the levels
void Cycle<Real>::visit(const ExecutionSpace& space, CycleKind kind, std::size_t depth,
                        const Remaining<Real>& g) {
  const Level<Real>& level = levels_[depth];
  if (is_fused(level)) {
    fused_descent(space, level, g, levels_[depth + 1]);
    return fused_ascent(space, level, g, solve_coarse(space, kind, depth + 1));
  }
  correct(space, kind, depth, level.graph(), single_weight, level.g, level.spare);
  level.halo.exchange(space, level.spare);
  Relaxation<Graph<Real>>{level.graph(), level.g, 1, level.spare, single_weight, level.u}.run(
      space);
}

template <class Real>
Correction<Real> Cycle<Real>::solve_coarse(const ExecutionSpace& space, CycleKind kind,
                                           std::size_t depth) {
  Level<Real>& level = levels_[depth];
  if (depth == dense_depth_) {
    multiply(space, dense_, level);
    return {1, level.u};
  }
  visit(space, kind, depth, {level.g});
  if (kind == CycleKind::v || !takes_two_steps_[depth]) return {weight_of_one_cycle, level.u};

  const Graph<Real>& graph = level.graph();
  StepSums* const sums = sums_ + 2 * depth;
  const auto measure = [&](const auto& kernel, StepSums* kept) {
    level.halo.exchange(space, level.u);
    sum_packs<typename Graph<Real>::Nodes>(space, "stencilcg::multigrid::measure", graph.nodes,
                                           kernel, level.halo.ranks(), kept);
  };
  measure(MeasureFirstStep<Real>{graph, level.g, level.u, level.spare}, sums);
  Remaining<Real> remaining{level.g, level.spare, sums};
  if (!is_fused(level))
    store_blend(space, graph.nodes, std::exchange(remaining, {level.g}), level.g);
  std::swap(level.u, level.p);
  visit(space, kind, depth, remaining);
  measure(MeasureSecondStep<Real>{graph, remaining, level.u, level.p}, sums + 1);
  return {weight_of_two_steps, level.u, level.p, sums};
}

template class Cycle<float>;
template class Cycle<double>;

}  // namespace stencilcg::multigrid
