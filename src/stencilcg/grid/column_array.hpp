#pragma once

#include "stencilcg/grid/backend.hpp"
#include "stencilcg/grid/patch.hpp"

namespace stencilcg {

/// Where an array in the back end's memory keeps column (i, j): `length` values in each layer.
template <class Scalar>
struct ColumnArray {
  Scalar* data;
  Index origin;  ///< where column (0, 0) would lie
  Index row_stride;
  Index column_stride;
  Index length = column_stride;
  int layers = 1;
  Index layer_stride = 0;
  const int* layer_numbers = nullptr;  ///< in the back end's memory; null for 0, 1 and so on

  /// For values that consist of Scalars.
  template <class Value>
  static ColumnArray of(const PatchArray<Value>& array) {
    constexpr Index words = sizeof(Value) / sizeof(Scalar);
    return {reinterpret_cast<Scalar*>(array.data), array.origin * words, array.width * words,
            words};
  }

  [[nodiscard]] STENCILCG_INLINE Scalar* column(Index i, Index j) const {
    return data + (origin + i * row_stride + j * column_stride);
  }
  [[nodiscard]] STENCILCG_INLINE Index layer_offset(Index layer) const {
    return (layer_numbers != nullptr ? layer_numbers[layer] : layer) * layer_stride;
  }
};

/// Sets the ring of columns around `part` to zero.
template <class Scalar>
void clear_ghosts(const ExecutionSpace& space, const ColumnArray<Scalar>& array, const Patch& part);

}  // namespace stencilcg
