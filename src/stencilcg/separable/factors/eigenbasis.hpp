#pragma once

#include "stencilcg/backend.hpp"
#include "stencilcg/separable/factors/pencil.hpp"

namespace stencilcg::separable {

/// The vector whose entry n is amplitude * cos(angle * (n + 1/2) - phase).
struct Wave {
  double amplitude, angle, phase;
};

/// The solutions of T v = lambda M v, scaled so that V^T M V = I. For positive links the first has
/// the least eigenvalue, which is exactly 0 if the pencil has no ground.
struct Eigenbasis {
  Eigenbasis(const ExecutionSpace& space, const Pencil& pencil);

  /// The time that this takes, in the units of costs.hpp. It is infinite where the matrices of a
  /// transform would be too large, or rounding would mix the modes of least eigenvalue.
  static double cost(const Pencil& pencil);

  [[nodiscard]] Index size() const { return std::ssize(values); }

  bool sines;  ///< whether it is that of the DST-I
  bool folds;  ///< whether even modes are symmetric about the middle, and odd ones antisymmetric
  std::vector<double> values;
  std::vector<Wave> waves;      ///< the vectors of an even pencil, in closed form
  std::vector<double> entries;  ///< those of any other, one after another
};

/// The longest axis that is transformed by a dense product.
inline constexpr Index max_dense_length = 4096;

}  // namespace stencilcg::separable
