#pragma once

// How a level stores its links, grounds and diagonals. Rounding each of them changes the energy of
// any vector by no greater share, so a preconditioner can do with 8 bits of each.

#include <cstdint>
#include <type_traits>

#include "stencilcg/kernels/bits.hpp"

namespace stencilcg::multigrid {

/// The upper half of a float (bfloat16).
struct Bfloat {
  std::uint16_t bits;

  Bfloat() = default;
  /// The nearest.
  STENCILCG_INLINE explicit Bfloat(float value)
      : bits(static_cast<std::uint16_t>((same_bits<std::uint32_t>(value) + 0x8000U) >> 16U)) {}

  STENCILCG_INLINE operator float() const { return same_bits<float>(std::uint32_t{bits} << 16U); }
};

/// What a float's bits have more than those of its Bfloat.
using Remainder = std::int16_t;

template <class Real>
inline constexpr bool rounds_weights = std::is_same_v<Real, float>;

template <class Real>
using Weight = std::conditional_t<rounds_weights<Real>, Bfloat, Real>;

template <class Real>
STENCILCG_INLINE Weight<Real> to_weight(double value) {
  return Weight<Real>(static_cast<Real>(value));
}

// GCC does these in packs, and not the copy of a struct.
STENCILCG_INLINE void assign(Bfloat& weight, float value) { weight.bits = Bfloat(value).bits; }
STENCILCG_INLINE void assign(double& weight, double value) { weight = value; }

}  // namespace stencilcg::multigrid
