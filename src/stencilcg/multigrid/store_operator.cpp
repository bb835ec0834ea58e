#include "stencilcg/multigrid/store_operator.hpp"

#include <cstdlib>

#include "stencilcg/multigrid/cells_of_nodes.hpp"
#include "stencilcg/operators/free_links.hpp"

namespace stencilcg::multigrid {
namespace {

/// The value of a Kokkos reduction.
struct Greatest {
  int value = 0;

  // A template, because Kokkos before 3.7 joins volatile values.
  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, Greatest> STENCILCG_INLINE friend void operator+=(
      Self& self, const Other& other) {
    self.value = other.value > self.value ? other.value : self.value;
  }
};

/// Calls `function(array, value)` for each link and ground that is kept at a cell's node.
template <class Real, class Function>
STENCILCG_INLINE void for_each_weight(const Lattice<Real>& lattice, const Links<double>& c,
                                      const Function& function) {
  function(lattice.south, c.south);
  function(lattice.east, c.east);
  function(lattice.top, c.top);
  function(lattice.ground, c.centre);
}

template <class Real, class Function>
STENCILCG_INLINE void for_each_weight(const CompactLattice<Real>& lattice, const Links<double>& c,
                                      const Function& function) {
  function(lattice.sides[0], c.north);
  function(lattice.sides[1], c.west);
  function(lattice.sides[2], c.east);
  function(lattice.sides[3], c.south);
  function(lattice.top, c.top);
  function(lattice.ground, c.centre);
}

/// Gives 1 if a weight is too small.
template <class Matrix, class Real = typename Matrix::Real>
struct StoreNode {
  Matrix lattice;
  double scale;

  STENCILCG_INLINE Greatest operator()(Index n, Index offset, const Links<double>& c) const {
    int too_small = 0;
    for_each_weight(lattice, c, [&](Weight<Real>* weights, double given) {
      const double scaled = scale * given;
      too_small |= static_cast<int>(scaled > 0) & static_cast<int>(scaled < 1e-14);
      lattice.store(weights, n, static_cast<Real>(scaled));
    });
    const auto positive = [&](double given) {
      const auto weight = static_cast<Real>(scale * given);
      return weight > 0 ? weight : 0;
    };
    assign(lattice.diagonal[n], (positive(c.west) + positive(c.east)) +
                                    (positive(c.south) + positive(c.north)) +
                                    (positive(c.bottom) + positive(c.top) + positive(c.centre)));
    if constexpr (Matrix::scattered) {
      const auto list = [&](int side, double link, Index stride) {
        lattice.neighbours[side][n] = lattice.node(offset + (stride & all_if<Index>(link != 0)));
      };
      list(0, c.north, -lattice.layout.row_stride);
      list(1, c.west, -lattice.layout.column_stride);
      list(2, c.east, lattice.layout.column_stride);
      list(3, c.south, lattice.layout.row_stride);
    }
    return {too_small};
  }
};

template <class Matrix>
struct ChangeAtNode {
  Matrix lattice;
  double scale;

  STENCILCG_INLINE Greatest operator()(Index n, Index /*offset*/, const Links<double>& c) const {
    Greatest change;
    for_each_weight(lattice, c, [&](const Bfloat* weights, double given) {
      change +=
          Greatest{std::abs(Bfloat(static_cast<float>(scale * given)).bits - weights[n].bits)};
    });
    return change;
  }
};

/// Joins `function(node, offset, links)` over this rank's cells.
template <class Real, class Scalar, class Function>
Greatest over_rows(const ExecutionSpace& space, const FreeLinks<Scalar>& links,
                   const Lattice<Real>& lattice, const Function& function) {
  const LatticeShape shape = lattice.shape;
  return reduce_segments<Greatest>(
      space, "stencilcg::multigrid::rows", Box::whole(lattice.layout.extents),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Greatest greatest;
        links.for_each(i, j, k, [&](const Cell& cell, const Links<double>& c) {
          greatest += function(shape.node(cell), 0, c);
        });
        return greatest;
      });
}

template <class Real, class Scalar, class Function>
Greatest over_rows(const ExecutionSpace& space, const FreeLinks<Scalar>& links,
                   const CompactLattice<Real>& lattice, const Function& function) {
  return visit_cells<Greatest>(
      space, "stencilcg::multigrid::free_rows", lattice,
      KOKKOS_LAMBDA(int n, const Cell& cell, Index offset) {
        links.prefetch_ahead(offset);
        return function(n, offset, links(cell));
      });
}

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
        const double link = axis == 0 ? c.north : axis == 1 ? c.west : c.bottom;
        lattice.store(weights, lattice.neighbour(static_cast<int>(lattice.shape.node(cell)), axis),
                      static_cast<Real>(scale * link));
      });
}

}  // namespace

template <class Real, class Scalar>
bool store_operator(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                    const Level<Real>& finest) {
  const FreeLinks<Scalar> links(a);
  const Grid& grid = a.grid();
  const auto* const dense = std::get_if<Lattice<Real>>(&finest.matrix);
  const std::array cut{grid.part().i.begin > 0, grid.part().j.begin > 0, false};
  for (int axis = 0; dense != nullptr && axis < 3; ++axis) {
    if (cut.at(axis) || grid.periodic().at(axis))
      store_from_ghosts(space, links, scale, *dense, axis);
  }
  const Greatest too_small = finest.with_lattice([&]<class Matrix>(const Matrix& lattice) {
    return over_rows(space, links, lattice, StoreNode<Matrix>{lattice, scale});
  });
  return !grid.ranks().any(too_small.value > 0);
}

template <class Scalar>
int greatest_change(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                    const Level<float>& finest) {
  const Greatest own = finest.with_lattice([&]<class Matrix>(const Matrix& lattice) {
    return over_rows(space, FreeLinks<Scalar>(a), lattice, ChangeAtNode<Matrix>{lattice, scale});
  });
  return static_cast<int>(a.grid().ranks().max(own.value));
}

template bool store_operator(const ExecutionSpace&, const StencilOperator<float>&, double,
                             const Level<float>&);
template bool store_operator(const ExecutionSpace&, const StencilOperator<double>&, double,
                             const Level<float>&);
template bool store_operator(const ExecutionSpace&, const StencilOperator<float>&, double,
                             const Level<double>&);
template bool store_operator(const ExecutionSpace&, const StencilOperator<double>&, double,
                             const Level<double>&);
template int greatest_change(const ExecutionSpace&, const StencilOperator<float>&, double,
                             const Level<float>&);
template int greatest_change(const ExecutionSpace&, const StencilOperator<double>&, double,
                             const Level<float>&);

}  // namespace stencilcg::multigrid
