#pragma once

// Damped Jacobi. A level's diagonal bounds the spectrum of D^-1 A by 2, so none is estimated.

#include <cmath>
#include <numbers>

#include "stencilcg/multigrid/level.hpp"

namespace stencilcg::multigrid {

/// The weight of a lone step.
inline constexpr double single_weight = 0.75;

/// Those of so many steps: one over the roots of Chebyshev's polynomial for the upper part of the
/// spectrum (Adams, Brezina, Hu and Tuminaro, J. Comput. Phys. 188, 2003). More steps reach lower.
inline std::vector<double> smoothing_weights(int steps) {
  if (steps == 1) return {single_weight};
  const double lowest = 0.8 / steps;
  std::vector<double> weights(steps);
  for (int n = 0; n < steps; ++n) {
    const double root = std::cos(std::numbers::pi * (n + 0.5) / steps);
    weights[n] = 2 / (2 + lowest + (2 - lowest) * root);
  }
  return weights;
}

/// to = u + weight (g - D^-1 A u), where u is `factor` times `from`.
template <LevelMatrix Matrix, class Real = typename Matrix::Real>
struct Relaxation {
  using Nodes = typename Matrix::Nodes;

  Matrix matrix;
  const Real* g;
  Real factor;
  Real* from;
  Real weight;
  Real* to;

  [[nodiscard]] STENCILCG_INLINE auto relaxed(Nodes at) const {
    const auto image = quotient(matrix.product(at, from), at.load(matrix.diagonal));
    return factor * at.load(from) + weight * (at.load(g) - factor * image);
  }
  STENCILCG_INLINE void operator()(Nodes at) const { at.store(to, relaxed(at)); }
};

/// r = D g - A u, where u is `factor` times `from`.
template <LevelMatrix Matrix, class Real = typename Matrix::Real>
struct Residual {
  using Nodes = typename Matrix::Nodes;

  Matrix matrix;
  const Real* g;
  Real factor;
  const Real* from;
  Real* r;

  STENCILCG_INLINE void operator()(Nodes at) const {
    at.store(r, at.load(matrix.diagonal) * at.load(g) - factor * matrix.product(at, from));
  }
};

}  // namespace stencilcg::multigrid
