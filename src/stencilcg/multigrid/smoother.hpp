#pragma once

// Damped Jacobi. A level's diagonal bounds the spectrum of D^-1 A by 2, so none is estimated.

#include "stencilcg/multigrid/level.hpp"

namespace stencilcg::multigrid {

/// The finest level takes two steps, weighted by one over the roots of Chebyshev's polynomial for
/// the eigenvalues from 0.4 to 2 (Adams, Brezina, Hu and Tuminaro, J. Comput. Phys. 188, 2003).
inline constexpr double first_weight = 1 / (1.2 + 0.8 * 0.7071067811865476);
inline constexpr double second_weight = 1 / (1.2 - 0.8 * 0.7071067811865476);
/// A coarse level takes one. A second saves about a tenth of the iterations, and costs more.
inline constexpr double single_weight = 0.75;

/// to = u + weight (g - D^-1 A u), where u is `factor` times `from`.
template <LevelMatrix Matrix, class Real = typename Matrix::Real>
struct Relaxation {
  using Nodes = typename Matrix::Nodes;

  Matrix matrix;
  const Real* g;
  Real factor;
  const Real* from;
  Real weight;
  Real* to;

  [[nodiscard]] STENCILCG_INLINE auto relaxed(Nodes at) const {
    const auto image = quotient(matrix.product(at, from), at.load(matrix.diagonal));
    return factor * at.load(from) + weight * (at.load(g) - factor * image);
  }
  STENCILCG_INLINE void operator()(Nodes at) const { at.store(to, relaxed(at)); }

  void run(const ExecutionSpace& space) const {
    for_each_pack<Nodes>(space, "stencilcg::multigrid::relax", matrix.nodes, *this);
  }
};

/// r = D g - A u, where u is `factor` times `from`.
template <LevelMatrix Matrix, class Real = typename Matrix::Real>
void find_residual(const ExecutionSpace& space, const Matrix& matrix, const Real* g, Real factor,
                   const Real* from, Real* r) {
  using Nodes = typename Matrix::Nodes;
  for_each_pack<Nodes>(
      space, "stencilcg::multigrid::residual", matrix.nodes, KOKKOS_LAMBDA(Nodes at) {
        at.store(r, at.load(matrix.diagonal) * at.load(g) - factor * matrix.product(at, from));
      });
}

}  // namespace stencilcg::multigrid
