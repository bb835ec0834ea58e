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
};

/// a first + b second
template <class Real>
struct Blend {
  Real a;
  const Real* first;
  Real b;
  const Real* second;

  STENCILCG_INLINE Real operator()(int n) const { return a * first[n] + b * second[n]; }
};

// A GPU finds the lengths of its steps itself, so the next two vectors are known only to kernels.

/// A coarse level's g, after a first step if there are `sums`.
template <class Real>
struct Remaining {
  const Real* g;
  const Real* image = g;  ///< D^-1 A times that step's direction
  const StepSums* sums = nullptr;

  [[nodiscard]] STENCILCG_INLINE Blend<Real> blend() const {
    return {1, g, sums == nullptr ? 0 : static_cast<Real>(-Step::from(*sums, 0).alpha), image};
  }
};

/// `weight` times a cycle's result u, or if there are `sums` times both steps together.
template <class Real>
struct Correction {
  Real weight;
  const Real* u;
  const Real* p = u;  ///< the first step's direction
  const StepSums* sums = nullptr;

  [[nodiscard]] STENCILCG_INLINE Blend<Real> blend() const {
    if (sums == nullptr) return {weight, u, 0, u};
    const Step first = Step::from(sums[0], 0);
    const Step second = Step::from(sums[1], first.curvature);
    return {static_cast<Real>(weight * second.alpha), u,
            static_cast<Real>(weight * (first.alpha + second.alpha * second.beta)), p};
  }
};

/// Stores either of those.
template <class Real, class Vector>
void store_blend(const ExecutionSpace& space, const Interval& nodes, const Vector& vector,
                 Real* to) {
  for_each_pack<WidePack<Real>>(
      space, "stencilcg::multigrid::blend", nodes, KOKKOS_LAMBDA(WidePack<Real> at) {
        const Blend<Real> blend = vector.blend();
        at.store(to, blend.a * at.load(blend.first) + blend.b * at.load(blend.second));
      });
}

/// Adds up the StepSums of a coarse level's first step, and stores D^-1 A u.
template <class Real>
struct MeasureFirstStep {
  Graph<Real> graph;
  const Real *g, *u;
  Real* image;

  template <class Sums>
  STENCILCG_INLINE void operator()(typename Graph<Real>::Nodes at, Sums& sums) const {
    const auto diagonal = at.load(graph.diagonal);
    const auto a_u = graph.product(at, u);
    sums.add(u_a_u, at.load(u) * a_u);
    sums.add(u_r, at.load(u) * (diagonal * at.load(g)));
    at.store(image, quotient(a_u, diagonal));
  }
};

template <class Real>
struct MeasureSecondStep {
  Graph<Real> graph;
  Remaining<Real> remaining;
  const Real *u, *p;

  template <class Sums>
  STENCILCG_INLINE void operator()(typename Graph<Real>::Nodes at, Sums& sums) const {
    const Blend<Real> g = remaining.blend();
    const auto r = at.load(graph.diagonal) * (at.load(g.first) + g.b * at.load(g.second));
    const auto a_u = graph.product(at, u);
    sums.add(u_a_u, at.load(u) * a_u);
    sums.add(u_r, at.load(u) * r);
    sums.add(p_a_u, at.load(p) * a_u);
  }
};

}  // namespace stencilcg::multigrid
