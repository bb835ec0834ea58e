#pragma once

// A model of the transforms' times, set-up included, fitted to `stencilcg bench solve`. The unit is
// one cell of a fused CG iteration. A cost is infinite where the method does not apply.

#include "stencilcg/separable/factors/structure.hpp"

namespace stencilcg::separable {

/// That of a kernel's launch.
inline constexpr double launch_cost = on_gpu ? 7e5 : 200;

/// Whether each can solve with an operator of this structure at all. For coefficients by column,
/// modal also needs each column to be wholly free or wholly fixed.
template <class Scalar>
bool fourier_applies(const StencilOperator<Scalar>& a, const Structure& structure);
template <class Scalar>
bool modal_applies(const StencilOperator<Scalar>& a, const Structure& structure);

/// Whether it can solve with the axes in this order.
template <class Scalar>
bool fourier_takes(const Extents& grid, const KroneckerSum& sum);

/// Whether fourier should exchange i and k, so that it need not transform along k.
template <class Scalar>
bool fourier_turns(const Grid& grid, const KroneckerSum& sum);

template <class Scalar>
double fourier_cost(const StencilOperator<Scalar>& a, const Structure& structure);

/// To divide the residual by e^digits. It is also infinite where the rounding of the planes'
/// diagonals could keep the solve from converging.
template <class Scalar>
double modal_cost(const StencilOperator<Scalar>& a, const Structure& structure, double digits);

/// No structure that the operator may have makes fourier cheaper, or modal unless the coefficients
/// are by column. A method that costs less therefore needs no find_structure.
template <class Scalar>
double least_transform_cost(const StencilOperator<Scalar>& a);

/// A stored diagonal grounds each cell by a rounding, which must be small beside the least energy
/// that the smoothest error can have.
template <class Scalar>
bool survives_rounded_diagonals(const StencilOperator<Scalar>& a);

}  // namespace stencilcg::separable
