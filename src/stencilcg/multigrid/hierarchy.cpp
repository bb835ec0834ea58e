#include "stencilcg/multigrid/hierarchy.hpp"

#include <numeric>

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/multigrid/aggregation.hpp"
#include "stencilcg/multigrid/dense_inverse.hpp"
#include "stencilcg/multigrid/finest.hpp"

namespace stencilcg::multigrid {
namespace {

/// A level of at most so many nodes is inverted.
constexpr double coarsest_nodes = 128;
/// Repeating a level this small on every rank is quicker than exchanging its ghosts.
constexpr double replicated_nodes = 4096;

/// Sends a rank's own range of a vector to all others.
NodeHalo all_to_all(const ExecutionSpace& space, const Grid& grid, const std::vector<int>& starts,
                    Arena& arena) {
  const auto range = [&](int rank) {
    std::vector<int> nodes(starts[rank + 1] - starts[rank]);
    std::iota(nodes.begin(), nodes.end(), starts[rank]);
    return nodes;
  };
  std::vector<Neighbour> others;
  for (int rank = 0; rank < grid.ranks().size(); ++rank) {
    if (rank != grid.ranks().rank())
      others.push_back({rank, range(grid.ranks().rank()), range(rank)});
  }
  return {space, grid.buffers(), std::move(others), arena};
}

/// Aggregates a level, twice if once leaves too many nodes, as where one axis is much stronger.
template <class Real>
Coarsened<Real> next_graph(const ExecutionSpace& space, const Level<Real>& level,
                           const Place* places, Descent& descent, Workspace& workspace) {
  Arena& kept = workspace.kept;
  Arena& scratch = workspace.scratch;
  descent.first = aggregate<Real>(space, level.matrix, places, kept, scratch);
  const double count = level.halo.ranks().sum(descent.first.count);
  const bool enough = least_coarsening * count <= level.unknowns || count <= coarsest_nodes;
  auto coarse = contract<Real>(space, level.matrix, level.halo, places, descent.first,
                               enough ? kept : scratch, scratch);
  if (enough) return coarse;
  descent.second = aggregate_again(space, coarse.graph, coarse.places, coarse.masses, scratch);
  return contract<Real>(space, coarse.graph, coarse.halo, coarse.places, descent.second, kept,
                        scratch);
}

Place* copy_of(const ExecutionSpace& space, const Place* places, Index count, Arena& arena) {
  auto* const copy = arena.take<Place>(count);
  for_each_node(
      space, "stencilcg::multigrid::move_places", {0, count},
      KOKKOS_LAMBDA(int n) { copy[n] = places[n]; });
  return copy;
}

/// Frees all the scratch memory but these places, which it moves.
Place* keep_only(const ExecutionSpace& space, const Place* places, Index count,
                 Workspace& workspace) {
  const Arena::Mark mark = workspace.kept.mark();
  const Place* const aside = copy_of(space, places, count, workspace.kept);
  workspace.scratch.rewind();
  Place* const moved = copy_of(space, aside, count, workspace.scratch);
  workspace.kept.rewind(mark);
  return moved;
}

template <class Real>
void copy_diagonal(const ExecutionSpace& space, const NodeArrays<Real>& level, Real* to) {
  for_each_pack<WidePack<Real>>(
      space, "stencilcg::multigrid::masses", level.nodes,
      KOKKOS_LAMBDA(WidePack<Real> at) { at.store(to, at.load(level.diagonal)); });
}

template <class Real>
double greatest_ratio(const ExecutionSpace& space, const NodeArrays<Real>& level,
                      const Real* masses) {
  return reduce_nodes<Range>(
             space, "stencilcg::multigrid::stiffness", level.nodes,
             KOKKOS_LAMBDA(int n) {
               const double ratio = level.diagonal[n] > 0 ? masses[n] / level.diagonal[n] : 1;
               return Range{ratio, ratio};
             })
      .max;
}

}  // namespace

template <class Real>
Hierarchy<Real>::Hierarchy(Grid grid, Level<Real> finest, Workspace& workspace)
    : grid_(std::move(grid)),
      workspace_(workspace),
      after_finest_(workspace.kept.mark()),
      levels_{std::move(finest)} {}

template <class Real>
void Hierarchy<Real>::coarsen(const ExecutionSpace& space) {
  const ProfilingRegion region("stencilcg::multigrid::coarsen");
  Arena& kept = workspace_.kept;
  Arena& scratch = workspace_.scratch;
  kept.rewind(after_finest_);
  scratch.rewind();
  levels_.erase(levels_.begin() + 1, levels_.end());
  Place* places = places_of(space, grid_, levels_.front(), scratch);
  do {
    places = add_coarser(space, places);
  } while (levels_.back().unknowns > coarsest_nodes);

  std::vector<int> starts;
  const Coarsened<Real> coarsest{levels_.back().graph(), {}, places};
  const HostGraph whole = gather_graph(space, coarsest, scratch, starts);

  scratch.rewind();
  // The largest comes first, while there is still a gap for it.
  correction_ = scratch.take<double>(
      std::max(levels_.front().arrays().size, divide_up(workspace_.field_bytes, sizeof(double))));
  for (Level<Real>& level : levels_) {
    for (Real** vector : {&level.g, &level.u, &level.spare, &level.p}) {
      *vector = zero_vector<Real>(space, level.arrays().size, scratch);
    }
  }

  const std::vector<double> masses = weigh_clusters(space);
  const std::vector<double> inverse = dense_inverse(whole, masses);
  inverse_ = upload(space, inverse, kept.take<double>(std::ssize(inverse)));
  for (std::size_t n = 0; n < masses.size(); ++n) {
    stiffness_ = std::max(stiffness_, masses[n] * inverse[n * masses.size() + n]);
  }
  stiffness_ = grid_.ranks().max(stiffness_);
}

template <class Real>
Place* Hierarchy<Real>::add_coarser(const ExecutionSpace& space, const Place* places) {
  Arena& kept = workspace_.kept;
  Arena& scratch = workspace_.scratch;
  Level<Real>& fine = levels_.back();
  Descent descent;
  Coarsened<Real> coarse = next_graph(space, fine, places, descent, workspace_);
  const Communicator& ranks = fine.halo.ranks();
  const double unknowns = ranks.sum(coarse.graph.count);
  fine.gather = {};
  // Coarsening stalls where the strong links that are left all join different ranks.
  if (!ranks.alone() && (unknowns <= replicated_nodes || unknowns > 0.6 * fine.unknowns)) {
    std::vector<int> starts;
    const HostGraph whole = gather_graph(space, coarse, scratch, starts);
    coarse = upload_graph<Real>(space, whole, kept, scratch);
    descent.first_node = starts[ranks.rank()];
    fine.gather = all_to_all(space, grid_, starts, kept);
  }
  fine.transfer = make_transfer<Real>(space, descent, coarse.graph.nodes.end, kept, scratch);
  fine.merged_twice = descent.second.of_node != nullptr;
  levels_.push_back({coarse.graph, std::move(coarse.halo), unknowns});
  return keep_only(space, coarse.places, coarse.graph.size, workspace_);
}

template <class Real>
std::vector<double> Hierarchy<Real>::weigh_clusters(const ExecutionSpace& space) {
  copy_diagonal(space, levels_.front().arrays(), levels_.front().spare);
  stiffness_ = 1;
  for (std::size_t n = 1; n < levels_.size(); ++n) {
    const Level<Real>& fine = levels_[n - 1];
    Real* const masses = levels_[n].spare;
    restrict_to<Real>(space, fine.transfer, fine.spare, nullptr, masses);
    fine.gather.exchange(space, masses);
    stiffness_ = std::max(stiffness_, greatest_ratio(space, levels_[n].arrays(), masses));
  }
  const auto last =
      download(space, levels_.back().spare, static_cast<Index>(levels_.back().unknowns));
  return {last.begin(), last.end()};
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace stencilcg::multigrid
