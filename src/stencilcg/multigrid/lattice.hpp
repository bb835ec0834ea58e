#pragma once

// The two forms of the finest level's matrix, which stand for an operator's free cells.

#include "stencilcg/grid.hpp"
#include "stencilcg/kernels/layout.hpp"
#include "stencilcg/multigrid/enumeration.hpp"
#include "stencilcg/multigrid/matrices.hpp"

namespace stencilcg::multigrid {

/// The outer iteration needs all digits of the finest level. So where weights are rounded, each
/// array of links or grounds is followed by their remainders.
template <class Real>
struct FinestArrays : NodeArrays<Real> {
  using Nodes = WidePack<Real>;
  using Batch = LinkBatch<Real, 6>;
  using LinkSet = std::uint8_t;

  Layout layout;  ///< of the operator's fields

  template <bool Exact>
  STENCILCG_INLINE auto load(Nodes at, const Weight<Real>* weights) const {
    if constexpr (Exact && rounds_weights<Real>) {
      return at.load(weights, reinterpret_cast<const Remainder*>(weights + this->size));
    } else {
      return at.load(weights);
    }
  }

  STENCILCG_INLINE void store(Weight<Real>* weights, Index n, Real value) const {
    assign(weights[n], value);
    if constexpr (rounds_weights<Real>) {
      reinterpret_cast<Remainder*>(weights + this->size)[n] =
          static_cast<Remainder>(same_bits<std::uint32_t>(value));
    }
  }
};

/// Numbers this rank's cells and their ghosts. Unlike a field, it has ghosts along k where that is
/// periodic, and no padding.
struct LatticeShape {
  Index column_stride, row_stride;
  Interval nodes;
  Index origin;

  explicit LatticeShape(const Extents& part, const Periodic& periodic = {}, bool divided = false);
  explicit LatticeShape(const Grid& grid)
      : LatticeShape(grid.local(), grid.periodic(), !grid.ranks().alone()) {}

  [[nodiscard]] constexpr Index size() const { return nodes.end + nodes.begin; }
  [[nodiscard]] constexpr Index node(const Cell& cell) const {
    return origin + cell.i * row_stride + cell.j * column_stride + cell.k;
  }
};

/// All cells in row-major order, each with a link to the next along each axis.
template <class Real>
struct Lattice : FinestArrays<Real> {
  using typename FinestArrays<Real>::Nodes;
  using typename FinestArrays<Real>::Batch;
  static constexpr bool scattered = false;  ///< whether its cells are, in a field

  Weight<Real>*south, *east, *top;
  LatticeShape shape;

  [[nodiscard]] STENCILCG_INLINE int neighbour(int n, int link) const {
    const int axis = link < 3 ? link : 5 - link;
    const auto stride = static_cast<int>(axis == 0   ? shape.row_stride
                                         : axis == 1 ? shape.column_stride
                                                     : 1);
    return link < 3 ? n - stride : n + stride;
  }

  template <class Function>
  STENCILCG_INLINE void for_each_batch(int n, const Function& function) const {
    const int north = neighbour(n, 0);
    const int west = neighbour(n, 1);
    function(Batch{{north, west, n - 1, n + 1, neighbour(n, 4), neighbour(n, 5)},
                   {south[north], east[west], top[n - 1], top[n], east[n], south[n]}});
  }

  template <bool Exact = false>
  [[nodiscard]] STENCILCG_INLINE auto product(Nodes at, const Real* x) const {
    const auto own = at.load(x);
    const auto along = [&](const Weight<Real>* links, Index stride) {
      return this->template load<Exact>(at, links - stride) * (own - at.load(x - stride)) +
             this->template load<Exact>(at, links) * (own - at.load(x + stride));
    };
    return (this->template load<Exact>(at, this->ground) * own + along(top, 1)) +
           (along(east, shape.column_stride) + along(south, shape.row_stride));
  }
};

/// Only the cells and ghosts that are not fixed, in the same order. A link along k still leads to
/// the next node, and the other four are listed. It cannot be periodic along k.
template <class Real>
struct CompactLattice : FinestArrays<Real> {
  using typename FinestArrays<Real>::Nodes;
  using typename FinestArrays<Real>::Batch;
  static constexpr bool scattered = true;
  static constexpr int side_count = 4;

  Weight<Real>* top;
  Weight<Real>* sides[side_count];  ///< north, west, east and south
  int* neighbours[side_count];      ///< a node's own number where there is none

  Enumeration cells;  ///< by their offsets in a field
  int* offsets;       ///< of each node; -1 unless it is a cell of this rank

  [[nodiscard]] STENCILCG_INLINE int node(Index offset) const {
    return static_cast<int>(this->nodes.begin) + cells.number(offset);
  }

  [[nodiscard]] STENCILCG_INLINE int neighbour(int n, int link) const {
    if (link >= side_count) return link == side_count ? n - 1 : n + 1;
    const int* const list = link == 0   ? neighbours[0]
                            : link == 1 ? neighbours[1]
                            : link == 2 ? neighbours[2]
                                        : neighbours[3];
    return list[n];
  }

  template <class Function>
  STENCILCG_INLINE void for_each_batch(int n, const Function& function) const {
    function(Batch{
        {neighbours[0][n], neighbours[1][n], neighbours[2][n], neighbours[3][n], n - 1, n + 1},
        {sides[0][n], sides[1][n], sides[2][n], sides[3][n], top[n - 1], top[n]}});
  }

  template <bool Exact = false>
  [[nodiscard]] STENCILCG_INLINE auto product(Nodes at, const Real* x) const {
    const auto own = at.load(x);
    auto sum = this->template load<Exact>(at, this->ground) * own +
               this->template load<Exact>(at, top - 1) * (own - at.load(x - 1)) +
               this->template load<Exact>(at, top) * (own - at.load(x + 1));
    STENCILCG_UNROLL
    for (int side = 0; side < side_count; ++side) {
      sum = sum +
            this->template load<Exact>(at, sides[side]) * (own - at.gather(x, neighbours[side]));
    }
    return sum;
  }
};

}  // namespace stencilcg::multigrid
