#pragma once

// Visits the cells of this rank that have a node on the finest level. Each call is `function(node,
// cell, offset)`, with the cell's offset in a field.

#include "stencilcg/grid/box.hpp"
#include "stencilcg/multigrid/lattice.hpp"

namespace stencilcg::multigrid {
namespace detail {

template <class Function>
struct NodeOfCell {
  LatticeShape shape;
  Layout layout;
  Function function;

  KOKKOS_FUNCTION auto operator()(const Cell& cell) const {
    return function(shape.node(cell), cell, layout.offset(cell));
  }
};

template <class Result, class Function>
struct CellOfNode {
  const int* offsets;
  unsigned row_stride, column_stride;
  Function function;

  KOKKOS_FUNCTION Result operator()(int n) const {
    if (offsets[n] < 0) return Result();
    const auto offset = static_cast<unsigned>(offsets[n]);
    const unsigned in_row = offset % row_stride;
    const Cell cell{Index{offset / row_stride} - 1, Index{in_row / column_stride} - 1,
                    in_row % column_stride};
    return function(n, cell, offset);
  }
};

}  // namespace detail

/// Joins what the calls return, unless that is void.
template <class Result = void, class Real, class Function>
Result visit_cells(const ExecutionSpace& space, const char* label, const Lattice<Real>& lattice,
                   const Function& function) {
  const Layout& layout = lattice.layout;
  const detail::NodeOfCell<Function> visit{lattice.shape, layout, function};
  if constexpr (std::is_void_v<Result>) {
    for_each_cell(space, label, Box::whole(layout.extents), visit);
  } else {
    return reduce_cells<Result>(space, label, Box::whole(layout.extents), visit);
  }
}

template <class Result = void, class Real, class Function>
Result visit_cells(const ExecutionSpace& space, const char* label,
                   const CompactLattice<Real>& lattice, const Function& function) {
  const Layout& layout = lattice.layout;
  const detail::CellOfNode<Result, Function> visit{
      lattice.offsets, static_cast<unsigned>(layout.row_stride),
      static_cast<unsigned>(layout.column_stride), function};
  if constexpr (std::is_void_v<Result>) {
    for_each_node(space, label, lattice.nodes, visit);
  } else {
    return reduce_nodes<Result>(space, label, lattice.nodes, visit);
  }
}

}  // namespace stencilcg::multigrid
