#pragma once

#include <vector>

#include "stencilcg/regions/components.hpp"

namespace stencilcg::regions {

/// Cells of one region that follow each other in row-major order.
struct Run {
  static constexpr Node longest = 128;

  Node first;
  Node length;
  Node region;

  template <class Function>
  STENCILCG_INLINE void for_each(const Numbering& numbering, const Function& function) const {
    Cell cell = numbering.cell(first);
    for (Node n = 0; n < length; ++n) {
      function(cell);
      if (++cell.k < numbering.whole.zdim) continue;
      cell.k = 0;
      if (++cell.j == numbering.part.j.size()) cell.j = 0, ++cell.i;
    }
  }
};

/// Adds up a term over a segment, in several sums that a CPU can keep in one register.
template <class Term>
struct SegmentSum {
  Term term;

  KOKKOS_FUNCTION Totals<1> operator()(Index i, Index j, Interval segment) const {
    constexpr int lanes = on_gpu ? 1 : 8;
    double sums[lanes] = {};
    Index k = segment.begin;
    for (; k + lanes <= segment.end; k += lanes) {
      for (int lane = 0; lane < lanes; ++lane) sums[lane] += term(Cell{i, j, k + lane});
    }
    Totals<1> total;
    for (; k < segment.end; ++k) total.values[0] += term(Cell{i, j, k});
    for (const double sum : sums) total.values[0] += sum;
    return total;
  }
};

/// The cells of some regions. A rank numbers those in which it has cells in the order of their
/// first. Sums are the same on every run: they take each Run on the back end, and join the runs on
/// the host.
class RegionCells {
 public:
  /// No regions.
  explicit RegionCells(const Decomposition& grid)
      : numbering_(Numbering::of(grid)), ranks_(grid.ranks()) {}
  /// The components that float. This overwrites their roots.
  RegionCells(const ExecutionSpace& space, const Decomposition& grid, const Components& components);
  /// The whole grid as one region.
  static RegionCells everything(const Decomposition& grid);

  /// On all ranks together.
  [[nodiscard]] Index count() const { return count_; }
  /// This rank's first cell of each of its regions, by its indices in the whole grid.
  [[nodiscard]] Cell first_cell(std::size_t region) const {
    return numbering_.named(numbering_.name(firsts_[region]));
  }

  /// For each of this rank's regions, the sum of `term(Cell)` over its cells on all ranks.
  template <class Term>
  [[nodiscard]] std::vector<double> sums(const ExecutionSpace& space, const Term& term) const {
    if (count_ == 0) return {};
    if (everything_) {
      const auto total = reduce_segments<Totals<1>>(space, "stencilcg::regions::sum",
                                                    numbering_.own(), SegmentSum<Term>{term});
      return std::vector(firsts_.size(), ranks_.sum(total[0]));
    }
    const Numbering numbering = numbering_;
    const Table<Run> runs = runs_;
    const Table<double> by_run = by_run_;
    Kokkos::parallel_for(
        "stencilcg::regions::sum_runs", RangePolicy(space, 0, runs.size()), KOKKOS_LAMBDA(Index n) {
          double sum = 0;
          runs(n).for_each(numbering, [&](const Cell& cell) { sum += term(cell); });
          by_run(n) = sum;
        });
    return join(download(space, by_run));
  }

  /// Adds an amount for each of this rank's regions to its cells.
  template <class Scalar>
  void add(const ExecutionSpace& space, const std::vector<double>& amounts, Field<Scalar>& x) const;

 private:
  [[nodiscard]] std::vector<double> join(const std::vector<double>& by_run) const;

  Numbering numbering_;
  Communicator ranks_;
  Index count_ = 0;
  bool everything_ = false;
  std::vector<Node> firsts_;
  /// For each of Components::shared, its number on this rank, or -1.
  std::vector<Index> shared_;
  Table<Run> runs_;
  std::vector<Run> host_runs_;
  Table<double> by_run_;
  Table<double> by_region_;
};

}  // namespace stencilcg::regions
