#include "stencilcg/multigrid/dense_cycle.hpp"

#include "stencilcg/multigrid/smoother.hpp"

namespace stencilcg::multigrid {
namespace {

/// An entry of the smoother S, which is diagonal.
template <class Real>
STENCILCG_INLINE double damping(const Graph<Real>& graph, int n) {
  return graph.diagonal[n] > 0 ? single_weight / graph.diagonal[n] : 0;
}

/// Stores the transpose of weight (I - S A) P coarse, for a matrix with a row for each aggregate.
template <class Real>
void prolong_and_smooth(const ExecutionSpace& space, const Graph<Real>& graph, const int* parents,
                        double weight, const double* coarse, int columns, double* transposed) {
  for_each_node(
      space, "stencilcg::multigrid::fold", {0, Index{graph.count} * columns},
      KOKKOS_LAMBDA(int entry) {
        const int n = entry / columns;
        const int column = entry % columns;
        const auto prolonged = [&](int node) {
          return parents[node] < 0 ? 0 : coarse[parents[node] * columns + column];
        };
        const double own = prolonged(n);
        double image = graph.ground[n] * own;
        for_each_link(graph, n,
                      [&](int other, double link) { image += link * (own - prolonged(other)); });
        transposed[column * graph.count + n] = weight * (own - damping(graph, n) * image);
      });
}

/// Adds weight (2 S - S A S), which is what the two smoothing steps give alone.
template <class Real>
void add_smoothing(const ExecutionSpace& space, const Graph<Real>& graph, double weight,
                   double* entries) {
  for_each_node(
      space, "stencilcg::multigrid::fold_smoothing", {0, graph.count}, KOKKOS_LAMBDA(int n) {
        double* const row = entries + Index{n} * graph.count;
        const double own = damping(graph, n);
        double centre = graph.ground[n];
        for_each_link(graph, n, [&](int other, double link) {
          centre += link;
          row[other] += weight * own * link * damping(graph, other);
        });
        row[n] += weight * own * (2 - centre * own);
      });
}

template <class Real>
struct DenseProduct {
  DenseCycle cycle;
  const Weight<Real>* diagonal;
  const Real* g;
  Real* u;

  [[nodiscard]] STENCILCG_INLINE double term(int n, int m) const {
    return cycle.entries[n * cycle.order + m] * diagonal[m] * g[m];
  }

  KOKKOS_FUNCTION void operator()(int n) const {
    double sum = 0;
    for (int m = 0; m < cycle.order; ++m) sum += term(n, m);
    u[n] = static_cast<Real>(sum);
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int n = team.league_rank();
    double sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, cycle.order),
        [&](int m, double& partial) { partial += term(n, m); }, sum);
    if (team.team_rank() == 0) u[n] = static_cast<Real>(sum);
  }
};

}  // namespace

// The cycle is 2 S - S A S + Q K Q^T, where Q is (I - S A) P and K the next level's.
template <class Real>
DenseCycle fold(const ExecutionSpace& space, const Level<Real>& level, double weight,
                const DenseCycle& next, Arena& arena) {
  const auto& graph = level.graph();
  const int* const parents = level.transfer.parents;
  auto* const half = arena.take<double>(Index{graph.count} * next.order);
  auto* const entries = arena.take<double>(Index{graph.count} * graph.count);
  prolong_and_smooth(space, graph, parents, 1, next.entries, next.order, half);
  prolong_and_smooth(space, graph, parents, weight, half, graph.count, entries);
  add_smoothing(space, graph, weight, entries);
  return {entries, graph.count};
}

template <class Real>
void multiply(const ExecutionSpace& space, const DenseCycle& cycle, const Level<Real>& level) {
  const char* const label = "stencilcg::multigrid::coarsest";
  const DenseProduct<Real> product{cycle, level.arrays().diagonal, level.g, level.u};
  if constexpr (on_gpu) {
    constexpr int threads_per_row = 128;
    Kokkos::parallel_for(
        label, lightweight(Kokkos::TeamPolicy<ExecutionSpace>(space, cycle.order, threads_per_row)),
        product);
  } else {
    for_each_node(space, label, {0, cycle.order}, product);
  }
}

template DenseCycle fold(const ExecutionSpace&, const Level<float>&, double, const DenseCycle&,
                         Arena&);
template DenseCycle fold(const ExecutionSpace&, const Level<double>&, double, const DenseCycle&,
                         Arena&);
template void multiply(const ExecutionSpace&, const DenseCycle&, const Level<float>&);
template void multiply(const ExecutionSpace&, const DenseCycle&, const Level<double>&);

}  // namespace stencilcg::multigrid
