#include "stencilcg/regions/region_cells.hpp"

#include <algorithm>

namespace stencilcg::regions {
namespace {

/// With the root of its region in the place of the region's number.
Table<Run> list_runs(const ExecutionSpace& space, const Table<Node>& roots) {
  const auto nodes = static_cast<Index>(roots.size());
  const auto run_from = KOKKOS_LAMBDA(Index first, Run * out) {
    const Node root = roots(first);
    if (root == ground_node || (first % Run::longest != 0 && roots(first - 1) == root)) return 0;
    if (out == nullptr) return 1;
    Index end = first + 1;
    while (end < nodes && end % Run::longest != 0 && roots(end) == root) ++end;
    *out = {static_cast<Node>(first), static_cast<Node>(end - first), root};
    return 1;
  };
  return compact<Run>(space, "stencilcg::regions::runs", RangePolicy(space, 1, nodes), run_from);
}

/// Gives the runs their regions' numbers, which it notes in `roots`. Returns each region's root.
Table<Node> number_regions(const ExecutionSpace& space, const Table<Run>& runs,
                           const Table<Node>& roots) {
  const RangePolicy each_run(space, 0, runs.size());
  auto firsts = compact<Node>(
      space, "stencilcg::regions::firsts", each_run, KOKKOS_LAMBDA(Index n, Node * out) {
        if (runs(n).first != runs(n).region) return 0;
        if (out != nullptr) *out = runs(n).first;
        return 1;
      });
  Kokkos::parallel_for(
      "stencilcg::regions::number", RangePolicy(space, 0, firsts.size()),
      KOKKOS_LAMBDA(Index n) { roots(firsts(n)) = static_cast<Node>(n); });
  Kokkos::parallel_for(
      "stencilcg::regions::number_runs", each_run,
      KOKKOS_LAMBDA(Index n) { runs(n).region = roots(runs(n).region); });
  return firsts;
}

}  // namespace

RegionCells::RegionCells(const ExecutionSpace& space, const Decomposition& grid,
                         const Components& components)
    : RegionCells(grid) {
  runs_ = list_runs(space, components.roots);
  firsts_ = download(space, number_regions(space, runs_, components.roots));
  host_runs_ = download(space, runs_);
  by_run_ = allocate<Table<double>>("stencilcg::regions::by_run", runs_.size());
  by_region_ = allocate<Table<double>>("stencilcg::regions::by_region", firsts_.size());

  Index unshared = std::ssize(firsts_);
  for (const Node root : components.shared) {
    const bool here = root != ground_node;
    shared_.push_back(here ? std::ranges::lower_bound(firsts_, root) - firsts_.begin() : -1);
    if (here) --unshared;
  }
  count_ = std::ssize(shared_) + static_cast<Index>(ranks_.sum(static_cast<double>(unshared)));
}

RegionCells RegionCells::everything(const Decomposition& grid) {
  RegionCells cells(grid);
  cells.count_ = 1;
  cells.everything_ = true;
  if (!grid.part().empty()) cells.firsts_ = {cells.numbering_.node({0, 0, 0})};
  return cells;
}

std::vector<double> RegionCells::join(const std::vector<double>& by_run) const {
  std::vector<double> totals(firsts_.size());
  for (std::size_t n = 0; n < by_run.size(); ++n) totals[host_runs_[n].region] += by_run[n];

  std::vector<double> parts;
  parts.reserve(shared_.size());
  for (const Index region : shared_) parts.push_back(region < 0 ? 0 : totals[region]);
  ranks_.reduce(Reduction::sum, parts);
  for (std::size_t n = 0; n < shared_.size(); ++n) {
    if (shared_[n] >= 0) totals[shared_[n]] = parts[n];
  }
  return totals;
}

template <class Scalar>
void RegionCells::add(const ExecutionSpace& space, const std::vector<double>& amounts,
                      Field<Scalar>& x) const {
  if (amounts.empty()) return;
  Scalar* const values = x.data();
  const Layout layout = x.layout();
  const Numbering numbering = numbering_;
  const auto raise = KOKKOS_LAMBDA(const Cell& cell, double amount) {
    Scalar& value = values[layout.offset(cell)];
    value = static_cast<Scalar>(value + amount);
  };
  if (everything_) {
    const double amount = amounts.front();
    return for_each_cell(
        space, "stencilcg::regions::add", numbering.own(),
        KOKKOS_LAMBDA(const Cell& cell) { raise(cell, amount); });
  }
  const Table<Run> runs = runs_;
  const Table<double> by_region = by_region_;
  upload(space, amounts, by_region.data());
  Kokkos::parallel_for(
      "stencilcg::regions::add_to_runs", RangePolicy(space, 0, runs.size()),
      KOKKOS_LAMBDA(Index n) {
        const double amount = by_region(runs(n).region);
        runs(n).for_each(numbering, [&](const Cell& cell) { raise(cell, amount); });
      });
}

template void RegionCells::add(const ExecutionSpace&, const std::vector<double>&,
                               Field<float>&) const;
template void RegionCells::add(const ExecutionSpace&, const std::vector<double>&,
                               Field<double>&) const;

}  // namespace stencilcg::regions
