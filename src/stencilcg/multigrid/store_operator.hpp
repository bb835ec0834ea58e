#pragma once

// Puts `scale` times an operator into a finest level that its FreeCells fit. Links to fixed cells
// become grounds. All ranks call each function together.

#include "stencilcg/multigrid/level.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg::multigrid {

/// Returns whether all links and grounds are large enough for a cycle in f32, in whose range their
/// squares and what is divided by them must stay.
template <class Real, class Scalar>
bool store_operator(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                    const Level<Real>& finest);

/// The most by which that would change a link or ground, in steps of a Bfloat. 128 of those make a
/// factor of two.
template <class Scalar>
int greatest_change(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
                    const Level<float>& finest);

}  // namespace stencilcg::multigrid
