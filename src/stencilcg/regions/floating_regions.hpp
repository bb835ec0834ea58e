#pragma once

#include <vector>

#include "stencilcg/operators/cell_widths.hpp"
#include "stencilcg/regions/region_cells.hpp"

namespace stencilcg {

/// The regions of free cells from which no chain of links leads to a ground or a fixed cell. A
/// constant on one has no effect on its rows, so the operator is singular. All ranks call each
/// method together, and each gives the same bits on every run.
///
/// A region's sources must cancel only if the operator is symmetric. For others, only count() and
/// first_cell() have a meaning.
template <class Scalar>
class FloatingRegions {
 public:
  /// The share of their magnitudes to which sources must cancel. It covers their rounding in f32.
  static constexpr double balance = 1e-6;

  FloatingRegions(const ExecutionSpace& space, const StencilOperator<Scalar>& a);

  /// The most memory that the search takes. What it keeps is in proportion to the runs of floating
  /// cells, and is less unless those are most of the cells.
  static double bytes(const Extents& part) { return regions::component_bytes(part); }

  [[nodiscard]] Index count() const { return cells_.count(); }
  /// The first floating cell in row-major order, by its indices in the whole grid. One must exist.
  [[nodiscard]] Cell first_cell() const;
  /// The first that this rank has of each region.
  [[nodiscard]] std::vector<Cell> one_cell_of_each() const;

  /// Throws InputError, with a cell of the region and its net source, unless each region's cancel.
  /// Returns whether they all do so to the rounding of their sums.
  bool require_balanced(const ExecutionSpace& space, const Field<Scalar>& b) const;
  /// Makes each region's sum zero, by an orthogonal projection. Returns false if all were already.
  bool remove_net_sources(const ExecutionSpace& space, Field<Scalar>& r) const;

  /// The same for what may be all rounding, and so may leave more than one projection removes.
  void force_balance(const ExecutionSpace& space, Field<Scalar>& r) const {
    if (remove_net_sources(space, r)) remove_net_sources(space, r);
  }

  /// By volume, for each region in which this rank has cells.
  [[nodiscard]] std::vector<double> means(const ExecutionSpace& space,
                                          const Field<Scalar>& x) const;
  /// Shifts each region to have such a mean.
  void set_means(const ExecutionSpace& space, const std::vector<double>& means,
                 Field<Scalar>& x) const;

 private:
  Grid grid_;
  CellWidths widths_;
  regions::RegionCells cells_;
  std::vector<double> sizes_;  ///< in cells
  std::vector<double> volumes_;
};

}  // namespace stencilcg
