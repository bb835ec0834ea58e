#pragma once

#include <cstdint>
#include <cstring>

#include "stencilcg/backend.hpp"

namespace stencilcg {

template <class To, class From>
STENCILCG_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

STENCILCG_INLINE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// The place of the highest bit that is set. One must be.
STENCILCG_INLINE int highest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(static_cast<long long>(bits));
#else
  return 63 - __builtin_clzll(bits);
#endif
}

/// Calls `function(place)` for each bit that is set, from the lowest up.
template <class Bits, class Function>
STENCILCG_INLINE void for_each_bit(Bits bits, const Function& function) {
  for (; bits != 0; bits &= bits - 1) function(highest_bit(bits & (0 - bits)));
}

/// All bits if `condition` holds, and else none. Selecting by these needs no branch, which matters
/// where the data leave a condition to chance.
template <class Bits = int>
STENCILCG_INLINE Bits all_if(bool condition) {
  return static_cast<Bits>(0 - static_cast<Bits>(condition));
}

}  // namespace stencilcg
