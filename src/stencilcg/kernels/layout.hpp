#pragma once

// The side of a Layout that depends on the instruction set.

#include <type_traits>

#include "stencilcg/field.hpp"
#include "stencilcg/kernels/pack.hpp"

namespace stencilcg {

/// Longer columns are faster with padding, as are all but the shortest where packs are narrow.
inline constexpr int max_spanned_zdim = max_lanes<double> > 2 ? 5 : 1;

/// Whether columns are left unpadded, in both precisions, so that a CPU's packs span several.
constexpr bool is_spanned(Index zdim) {
  return zdim <= max_spanned_zdim && zdim != max_lanes<double>;
}

/// Calls `function` with the lanes in which a kernel visits a layout, as a compile-time constant.
template <class Kernel, int Lanes = max_lanes<typename Kernel::Real>, class Function>
auto with_kernel_lanes(const Layout& layout, const Function& function) {
  constexpr int least_padded = max_spanned_zdim > 1 ? 4 : 2;
  if constexpr (Lanes > least_padded) {
    if (layout.lanes < Lanes) return with_kernel_lanes<Kernel, Lanes / 2>(layout, function);
  } else if constexpr (Kernel::takes_spans) {
    if (layout.lanes == 1) return function(std::integral_constant<int, 1>{});
  }
  return function(std::integral_constant<int, Lanes>{});
}

/// For a CPU that visits scattered cells in their order, which it cannot foresee by itself. Two
/// columns on, much the same cells are likely.
template <class Scalar>
STENCILCG_INLINE void prefetch_ahead(const Scalar* cell, const Layout& layout) {
  if constexpr (!on_gpu) prefetch_pack(cell + 2 * layout.column_stride);
}

}  // namespace stencilcg
