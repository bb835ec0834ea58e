#pragma once

// A step of flexible CG (Notay, SIAM J. Sci. Comput. 22, 2000), which makes each direction
// conjugate to the last. It needs one product and one reduction.

#include "stencilcg/multigrid/level.hpp"

namespace stencilcg::multigrid {

/// Of a cycle's result u, the last direction p and the residual r.
enum StepSum { u_a_u, u_r, p_a_u };
using StepSums = Totals<3>;

/// The new direction is u + beta p, and x moves by alpha times that.
struct Step {
  /// A cycle falls short by less, as a rule.
  static constexpr double longest = 100;

  double alpha = 0;
  double beta = 0;
  double curvature = 0;  ///< p.Ap of the new direction

  /// `last_curvature` is zero at first. Where the new one is not positive, it takes no step.
  STENCILCG_INLINE static Step from(const StepSums& sums, double last_curvature) {
    const double beta = last_curvature > 0 ? -sums[p_a_u] / last_curvature : 0;
    const double curvature = sums[u_a_u] + beta * sums[p_a_u];
    // With u nearly along p, the difference is rounding error.
    if (curvature > 0 && curvature > 1e-5 * sums[u_a_u])
      return {sums[u_r] / curvature, beta, curvature};
    return {sums[u_a_u] > 0 ? sums[u_r] / sums[u_a_u] : 0, 0, sums[u_a_u]};
  }

  /// The same on a coarse level, whose residual may be little but the net source that rounding
  /// leaves in a floating region. A step along that would have no end, so u then stays as it is.
  STENCILCG_INLINE static Step bounded(const StepSums& sums, double last_curvature) {
    const Step step = from(sums, last_curvature);
    return step.alpha < longest ? step : Step{1};
  }
};

/// Adds up the StepSums of a level, by all digits of the finest. Without a last direction `p`, it
/// stores D^-1 A u.
template <LevelMatrix Matrix, class Real = typename Matrix::Real>
struct MeasureStep {
  Matrix matrix;
  const Real *g, *u, *p;
  Real* image;

  template <class Sums>
  STENCILCG_INLINE void operator()(typename Matrix::Nodes at, Sums& sums) const {
    const auto diagonal = at.load(matrix.diagonal);
    const auto a_u = keep_where(matrix.template product<true>(at, u), diagonal);
    sums.add(u_a_u, at.load(u) * a_u);
    sums.add(u_r, at.load(u) * (diagonal * at.load(g)));
    if (p != nullptr) return sums.add(p_a_u, at.load(p) * a_u);
    at.store(image, quotient(a_u, diagonal));
  }
};

}  // namespace stencilcg::multigrid
