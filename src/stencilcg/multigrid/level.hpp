#pragma once

#include <variant>

#include "stencilcg/multigrid/graph.hpp"
#include "stencilcg/multigrid/lattice.hpp"
#include "stencilcg/multigrid/node_halo.hpp"
#include "stencilcg/multigrid/transfer.hpp"

namespace stencilcg::multigrid {

template <class Real>
using AnyMatrix = std::variant<Lattice<Real>, CompactLattice<Real>, Graph<Real>>;

/// It has a further zero at -1, for a Transfer.
template <class Real>
Real* zero_vector(const ExecutionSpace& space, Index size, Arena& arena) {
  Real* const values = arena.take<Real>(node_alignment + size);
  fill<Real>(space, values, node_alignment + size, 0);
  return values + node_alignment;
}

template <class Real>
struct Level {
  AnyMatrix<Real> matrix;
  NodeHalo halo;
  double unknowns;  ///< of the whole level

  /// The way to the next level, unless this is the last.
  Transfer<Real> transfer{};
  bool merged_twice = false;  ///< which makes its aggregates longer
  /// Where every rank holds the next level whole, it brings the other ranks' nodes there.
  NodeHalo gather{};

  // Vectors. A cycle takes g, a residual divided by the diagonal, and gives u.
  Real* g = nullptr;
  Real* u = nullptr;
  Real* spare = nullptr;
  Real* p = nullptr;  ///< the last direction of flexible CG

  [[nodiscard]] const NodeArrays<Real>& arrays() const {
    return std::visit([](const auto& form) -> const NodeArrays<Real>& { return form; }, matrix);
  }

  /// The matrix of a coarse level.
  [[nodiscard]] const Graph<Real>& graph() const { return std::get<Graph<Real>>(matrix); }

  /// Calls `function` with that of the finest.
  template <class Function>
  auto with_lattice(const Function& function) const {
    if (const auto* lattice = std::get_if<Lattice<Real>>(&matrix)) return function(*lattice);
    return function(std::get<CompactLattice<Real>>(matrix));
  }
};

}  // namespace stencilcg::multigrid
