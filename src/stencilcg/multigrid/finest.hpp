#pragma once

// Lays out the finest level for an operator. All ranks call each function together.

#include "stencilcg/multigrid/level.hpp"
#include "stencilcg/operators/fixed_cells.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg::multigrid {

/// Which of an operator's cells are free.
class FreeCells {
 public:
  template <class Scalar>
  FreeCells(const ExecutionSpace& space, const StencilOperator<Scalar>& a)
      : FreeCells(space, a.grid(), a.fixed().mask(), Layout::of<Scalar>(a.extents())) {}

  /// Whether a CompactLattice of this share of the cells takes less time than a Lattice of all.
  static bool suit_compact(double share) { return share < 0.5; }

  [[nodiscard]] double count() const { return count_; }  ///< on all ranks
  [[nodiscard]] bool compact() const { return compact_; }
  /// About those of this rank's matrix, whichever form that has.
  [[nodiscard]] Index nodes() const { return nodes_; }

  /// Their level, whose matrix has only zeros as yet.
  template <class Real>
  Level<Real> level(const ExecutionSpace& space, Arena& arena) const;

  /// Whether that would have the same nodes as one that was made for other cells.
  template <class Real>
  [[nodiscard]] bool fit(const ExecutionSpace& space, const Level<Real>& finest) const;

 private:
  FreeCells(const ExecutionSpace& space, Grid grid, FixedMask fixed, const Layout& layout);

  Grid grid_;
  FixedMask fixed_;
  Layout layout_;
  double count_;
  bool compact_ = false;
  Index nodes_;
};

/// The place in the whole grid of each node of the finest level.
template <class Real>
Place* places_of(const ExecutionSpace& space, const Grid& grid, const Level<Real>& finest,
                 Arena& arena);

}  // namespace stencilcg::multigrid
