#pragma once

// Checks that apply an operator to random fields with values up to `amplitude`, and zero in
// the `fixed` cells.

#include "stencilcg/validation/check.hpp"
#include "stencilcg/validation/reference_matrix.hpp"

namespace stencilcg {

/// Compares `a` with its `matrix`. The figure is the worst error of any cell, relative to the sum
/// of the magnitudes of that cell's terms.
template <class Scalar>
Check check_product(const ExecutionSpace& space, const LinearOperator<Scalar>& a,
                    const ReferenceMatrix<double>& matrix, double amplitude,
                    const FixedCells& fixed = {});

/// x.Ay - y.Ax, scaled to estimate |A - A^T| / |A| in the Frobenius norm whatever the grid's size.
template <class Scalar>
double asymmetry(const ExecutionSpace& space, const LinearOperator<Scalar>& a, const Grid& grid,
                 double amplitude, const FixedCells& fixed = {});

/// The most asymmetry that rounding explains, in the coefficients or in the products.
template <class Scalar>
inline constexpr double rounding_asymmetry = std::is_same_v<Scalar, float> ? 1e-5 : 1e-10;

}  // namespace stencilcg
