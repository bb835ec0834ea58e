#pragma once

#include <cmath>

namespace stencilcg {

/// Whether a sum of squares has lost nothing to overflow or underflow.
inline bool is_safe_sum(double sum) { return sum > 0x1p-900 && !std::isinf(sum); }

/// A 2-norm that neither overflows nor underflows. `sum_of_squares(scale)` returns the sum of
/// (scale * value)^2, and is called a second time only if scale = 1 leaves the safe range.
template <class Function>
double scaled_norm(const Function& sum_of_squares) {
  const double sum = sum_of_squares(1.0);
  if (is_safe_sum(sum)) return std::sqrt(sum);
  const double scale = std::isinf(sum) ? 0x1p-600 : 0x1p600;
  return std::sqrt(sum_of_squares(scale)) / scale;
}

}  // namespace stencilcg
