#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "stencilcg/separable/factors/pencil.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg::separable {

/// The sum over the axes of one's T with the others' M, plus `shift` times all three M. One axis
/// may be laminated.
struct KroneckerSum {
  std::array<Pencil, 3> axes;  ///< along i, j and k
  double shift = 0;
  bool indefinite = false;
  /// A bound on the error in any cell over the 2-norm of the residual. If the sum is singular, for
  /// an error whose mean is zero by any weights.
  double inverse_norm = HUGE_VAL;

  /// With i and k exchanged.
  [[nodiscard]] KroneckerSum turned() const {
    return {{axes[2], axes[1].with_masses_exchanged(), axes[0]}, shift, indefinite, inverse_norm};
  }
};

inline Extents turned(const Extents& grid) { return {grid.zdim, grid.width, grid.height}; }

/// How a symmetric operator factors. Each link and ground of the factors is within a few roundings
/// of the operator's own, so that a solve with them needs little or no refinement.
struct Structure {
  /// The pencil (T, M) along k, if coefficients that are not by column are A_plane (x) M + W (x) T.
  /// Some row of it has no ground.
  std::optional<Pencil> layers;
  /// If all three axes factor.
  std::optional<KroneckerSum> sum;
};

/// Guesses the factors from a few lines of cells, and tries them on a slab before the whole grid.
/// All ranks call it together.
template <class Scalar>
Structure find_structure(const ExecutionSpace& space, const StencilOperator<Scalar>& a);

}  // namespace stencilcg::separable
