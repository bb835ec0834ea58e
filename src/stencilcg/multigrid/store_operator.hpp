#pragma once

#include "stencilcg/multigrid/level.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg::multigrid {

/// What storing an operator has shown, on all ranks.
struct Census {
  /// Whether a link or ground is too small for f32, in whose range its square and what is divided
  /// by it must stay.
  bool too_light;
  /// Of any link or ground from what the level held, as FinestArrays::store counts it.
  int greatest_change;
};

/// Stores `scale` times `a` in a level that its FreeCells fit. Links to fixed cells become grounds.
template <class Real, class Scalar>
Census store_operator(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                      const Level<Real>& finest);

}  // namespace stencilcg::multigrid
