#pragma once

#include <optional>

#include "stencilcg/backend.hpp"
#include "stencilcg/separable/factors/pencil.hpp"

namespace stencilcg::separable {

struct Eigenpairs {
  std::vector<double> values;   ///< in ascending order
  std::vector<double> vectors;  ///< one after another, scaled so that V^T M V = I
};

/// Those of a pencil with positive links that is not periodic, each on its own on the back end: the
/// value by bisection, and the vector from a twisted factorisation (Dhillon and Parlett, SIAM J.
/// Matrix Anal. Appl. 25, 2004). Nothing, if some values lie too close for the vectors to come out
/// orthogonal.
std::optional<Eigenpairs> separate_eigenpairs(const ExecutionSpace& space, const Pencil& pencil);

}  // namespace stencilcg::separable
