#pragma once

#include "stencilcg/kernels/pack.hpp"
#include "stencilcg/multigrid/weights.hpp"

// AMD's processors, which alone have SSE4a, gather faster with plain loads.
#if !defined(STENCILCG_GPU) && defined(__AVX512F__) && !defined(__SSE4A__)
#define STENCILCG_GATHERS
#include <immintrin.h>
#endif

namespace stencilcg::multigrid {

/// The nodes that a kernel treats together. On a CPU they follow each other. On a GPU they lie a
/// warp apart, so that a thread has several loads under way and each is coalesced at any offset.
template <int Lanes>
struct NodePack {
  static constexpr int lane_stride = on_gpu ? 32 : 1;
  /// The nodes that a whole number of packs covers.
  static constexpr int span = Lanes * lane_stride;

  int first = 0;

  template <class Value>
  STENCILCG_INLINE auto load(const Value* values) const {
    if constexpr (on_gpu) {
      Pack<Value, Lanes> pack;
      for (int lane = 0; lane < Lanes; ++lane) pack[lane] = values[first + lane * lane_stride];
      return pack;
    } else {
      return load_unaligned<Lanes>(values + first);
    }
  }

  STENCILCG_INLINE Pack<float, Lanes> load(const Bfloat* values) const {
    return same_bits<Pack<float, Lanes>>(upper_halves(values));
  }

  /// The floats that these were rounded from.
  STENCILCG_INLINE Pack<float, Lanes> load(const Bfloat* values, const Remainder* rest) const {
    return same_bits<Pack<float, Lanes>>(upper_halves(values) + convert<std::uint32_t>(load(rest)));
  }

  template <class Value>
  STENCILCG_INLINE void store(Value* values, const Pack<Value, Lanes>& pack) const {
    if constexpr (on_gpu) {
      for (int lane = 0; lane < Lanes; ++lane) values[first + lane * lane_stride] = pack[lane];
    } else {
      store_pack(values + first, pack);
    }
  }

  /// For an array that a kernel alone brings from memory, which a CPU would wait for.
  template <class Value>
  STENCILCG_INLINE void prefetch_later(const Value* values) const {
    if constexpr (!on_gpu) prefetch_pack(values + first + 768);
  }

  /// The `values` at the places that these nodes have in a list.
  template <class Value>
  STENCILCG_INLINE Pack<Value, Lanes> gather(const Value* values, const int* places) const {
    return gather(values, places + first, std::make_integer_sequence<int, Lanes>{});
  }

 private:
  STENCILCG_INLINE Pack<std::uint32_t, Lanes> upper_halves(const Bfloat* values) const {
    return 0x10000U * convert<std::uint32_t>(load(reinterpret_cast<const std::uint16_t*>(values)));
  }

  template <class Value, int... Lane>
  STENCILCG_INLINE static Pack<Value, Lanes> gather(const Value* values, const int* places,
                                                    std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef STENCILCG_GATHERS
    if constexpr (Lanes == 16) {
      return _mm512_mask_i32gather_ps(__m512{}, 0xffff, _mm512_loadu_si512(places), values, 4);
    }
#endif
    return Pack<Value, Lanes>{values[places[Lane * lane_stride]]...};
  }
};

/// The widest packs of a type.
template <class Real>
using WidePack = NodePack<max_lanes<Real>>;

/// Every level's nodes begin and end at a multiple of this, which all packs divide.
inline constexpr int node_alignment = on_gpu ? WidePack<float>::span : 32;

/// a / b, and zero where b is.
template <class AnyPack>
STENCILCG_INLINE AnyPack quotient(const AnyPack& a, const AnyPack& b) {
  return keep_where(a / b, b);
}

}  // namespace stencilcg::multigrid
