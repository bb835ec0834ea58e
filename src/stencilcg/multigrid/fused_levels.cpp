#include "stencilcg/multigrid/fused_levels.hpp"

#include "stencilcg/multigrid/smoother.hpp"

namespace stencilcg::multigrid {
namespace {

/// Each thread of a team takes a coarse node, and its lanes take the children.
template <class Real>
struct RestrictResidual {
  static constexpr int team_size = on_gpu ? 16 : 1;
  static constexpr int lanes = 8;

  Graph<Real> graph;
  Transfer<Real> transfer;
  Remaining<Real> remaining;
  const Weight<Real>* next_diagonal;
  Real* next_g;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    constexpr int height = Slices<Real>::height;
    const int parent = team.league_rank() * team_size + team.team_rank();
    const Blend<Real> g = remaining.blend();
    const Real diagonal = next_diagonal[parent];
    const Interval entries = transfer.slices.entries(parent);
    Real sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, static_cast<int>(entries.size() / height)),
        [&](int n, Real& partial) {
          const int child = transfer.children[entries.begin + n * height];
          if (child < 0) return;
          partial += graph.diagonal[child] * g(child) -
                     static_cast<Real>(single_weight) * graph.row_product(child, g);
        },
        sum);
    Kokkos::single(Kokkos::PerThread(team),
                   [&] { next_g[parent] = diagonal > 0 ? sum / diagonal : 0; });
  }
};

}  // namespace

template <class Real>
void fused_descent(const ExecutionSpace& space, const Level<Real>& level, const Remaining<Real>& g,
                   const Level<Real>& next) {
  using Kernel = RestrictResidual<Real>;
  const auto teams = static_cast<int>(divide_up(next.graph().count, Kernel::team_size));
  Kokkos::parallel_for("stencilcg::multigrid::descend",
                       detail::light(Kokkos::TeamPolicy<ExecutionSpace>(
                           space, teams, Kernel::team_size, Kernel::lanes)),
                       Kernel{level.graph(), level.transfer, g, next.graph().diagonal, next.g});
}

template <class Real>
void fused_ascent(const ExecutionSpace& space, const Level<Real>& level, const Remaining<Real>& g,
                  const Correction<Real>& correction) {
  const Graph<Real>& graph = level.graph();
  const int* const parents = level.transfer.parents;
  Real* const u = level.u;
  for_each_node(
      space, "stencilcg::multigrid::ascend", {0, graph.count}, KOKKOS_LAMBDA(int n) {
        constexpr auto weight = static_cast<Real>(single_weight);
        const Blend<Real> rhs = g.blend();
        const Blend<Real> coarse = correction.blend();
        const auto corrected = [&](int node) { return weight * rhs(node) + coarse(parents[node]); };
        const Real diagonal = graph.diagonal[n];
        const Real image = graph.row_product(n, corrected);
        u[n] = corrected(n) + weight * (rhs(n) - (diagonal > 0 ? image / diagonal : 0));
      });
}

template void fused_descent(const ExecutionSpace&, const Level<float>&, const Remaining<float>&,
                            const Level<float>&);
template void fused_descent(const ExecutionSpace&, const Level<double>&, const Remaining<double>&,
                            const Level<double>&);
template void fused_ascent(const ExecutionSpace&, const Level<float>&, const Remaining<float>&,
                           const Correction<float>&);
template void fused_ascent(const ExecutionSpace&, const Level<double>&, const Remaining<double>&,
                           const Correction<double>&);

}  // namespace stencilcg::multigrid
