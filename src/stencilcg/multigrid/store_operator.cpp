#include "stencilcg/multigrid/store_operator.hpp"

#include "stencilcg/multigrid/cells_of_nodes.hpp"
#include "stencilcg/operators/free_links.hpp"

namespace stencilcg::multigrid {
namespace {

/// A Census as the value of a Kokkos reduction, in integers that a CPU can join in packs.
struct Tally {
  int too_light = 0;
  int change = 0;

  // A template, because Kokkos before 3.7 joins volatile values.
  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, Tally> STENCILCG_INLINE friend void operator+=(
      Self& self, const Other& other) {
    self.too_light = self.too_light | other.too_light;
    self.change = other.change > self.change ? other.change : self.change;
  }
};

/// Stores the weights of one node.
template <class Real>
struct NodeWriter {
  const FinestArrays<Real>& level;
  double scale;
  Index node;
  Tally tally{};

  STENCILCG_INLINE void store(Weight<Real>* weights, double given) {
    const double scaled = scale * given;
    tally += Tally{static_cast<int>(scaled > 0) & static_cast<int>(scaled < 1e-14),
                   level.store(weights, node, static_cast<Real>(scaled))};
  }

  /// Stores the ground and the diagonal.
  STENCILCG_INLINE Tally finish(const Links<double>& c) {
    store(level.ground, c.centre);
    const auto positive = [this](double given) {
      const auto weight = static_cast<Real>(scale * given);
      return weight > 0 ? weight : 0;
    };
    assign(level.diagonal[node], (positive(c.west) + positive(c.east)) +
                                     (positive(c.south) + positive(c.north)) +
                                     (positive(c.bottom) + positive(c.top) + positive(c.centre)));
    return tally;
  }
};

/// The links from the ghosts before a rank's first cells have no row to be stored with.
template <class Real, class Scalar>
void store_from_ghosts(const ExecutionSpace& space, const FreeLinks<Scalar>& links, double scale,
                       const Lattice<Real>& lattice, int axis) {
  Box first = Box::whole(lattice.layout.extents);
  Interval& across = axis == 0 ? first.i : axis == 1 ? first.j : first.k;
  across = across & Interval{0, 1};
  Weight<Real>* const weights = axis == 0 ? lattice.south : axis == 1 ? lattice.east : lattice.top;
  for_each_cell(
      space, "stencilcg::multigrid::ghost_links", first, KOKKOS_LAMBDA(const Cell& cell) {
        const Links<double> c = links(cell);
        const int ghost = lattice.neighbour(static_cast<int>(lattice.shape.node(cell)), axis);
        NodeWriter<Real>{lattice, scale, ghost}.store(weights, axis == 0   ? c.north
                                                               : axis == 1 ? c.west
                                                                           : c.bottom);
      });
}

template <class Real, class Scalar>
Tally store_cells(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                  const Lattice<Real>& lattice) {
  const FreeLinks<Scalar> links(a);
  const Grid& grid = a.grid();
  const std::array cut{grid.part().i.begin > 0, grid.part().j.begin > 0, false};
  for (int axis = 0; axis < 3; ++axis) {
    if (cut.at(axis) || grid.periodic().at(axis))
      store_from_ghosts(space, links, scale, lattice, axis);
  }
  return reduce_segments<Tally>(
      space, "stencilcg::multigrid::lattice", Box::whole(a.extents()),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Tally tally;
        links.for_each(i, j, k, [&](const Cell& cell, const Links<double>& c) {
          NodeWriter<Real> node{lattice, scale, lattice.shape.node(cell)};
          node.store(lattice.south, c.south);
          node.store(lattice.east, c.east);
          node.store(lattice.top, c.top);
          tally += node.finish(c);
        });
        return tally;
      });
}

template <class Real, class Scalar>
Tally store_cells(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                  const CompactLattice<Real>& lattice) {
  const FreeLinks<Scalar> links(a);
  return visit_cells<Tally>(
      space, "stencilcg::multigrid::compact_lattice", lattice,
      KOKKOS_LAMBDA(int n, const Cell& cell, Index offset) {
        links.prefetch_ahead(offset);
        const Links<double> c = links(cell);
        NodeWriter<Real> node{lattice, scale, n};
        const auto link = [&](int side, double weight, Index stride) {
          node.store(lattice.sides[side], weight);
          const Index other = offset + (stride & all_if<Index>(weight != 0));
          lattice.neighbours[side][n] = lattice.node(other);
        };
        link(0, c.north, -lattice.layout.row_stride);
        link(1, c.west, -lattice.layout.column_stride);
        link(2, c.east, lattice.layout.column_stride);
        link(3, c.south, lattice.layout.row_stride);
        node.store(lattice.top, c.top);
        return node.finish(c);
      });
}

}  // namespace

template <class Real, class Scalar>
Census store_operator(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                      const Level<Real>& finest) {
  const Tally own = finest.with_lattice(
      [&](const auto& lattice) { return store_cells(space, a, scale, lattice); });
  std::array<double, 2> all{static_cast<double>(own.too_light), static_cast<double>(own.change)};
  a.grid().ranks().reduce(Reduction::max, all);
  return {all[0] > 0, static_cast<int>(all[1])};
}

template Census store_operator(const ExecutionSpace&, const StencilOperator<float>&, double,
                               const Level<float>&);
template Census store_operator(const ExecutionSpace&, const StencilOperator<double>&, double,
                               const Level<float>&);
template Census store_operator(const ExecutionSpace&, const StencilOperator<float>&, double,
                               const Level<double>&);
template Census store_operator(const ExecutionSpace&, const StencilOperator<double>&, double,
                               const Level<double>&);

}  // namespace stencilcg::multigrid
