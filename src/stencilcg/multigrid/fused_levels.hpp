#pragma once

// A coarse level's cycle in two kernels, which work out again what others would store. That suits
// the levels on which a GPU spends its time launching. No rank may share the level.

#include "stencilcg/multigrid/flexible_cg.hpp"

namespace stencilcg::multigrid {

/// Smooths from zero, and sets the next level's g from the residual.
template <class Real>
void fused_descent(const ExecutionSpace& space, const Level<Real>& level, const Remaining<Real>& g,
                   const Level<Real>& next);

/// Adds the next level's correction to that first step, smooths, and sets the level's u.
template <class Real>
void fused_ascent(const ExecutionSpace& space, const Level<Real>& level, const Remaining<Real>& g,
                  const Correction<Real>& correction);

}  // namespace stencilcg::multigrid
