#pragma once

#include <type_traits>

#include "stencilcg/grid/extents.hpp"
#include "stencilcg/grid/pack.hpp"
#include "stencilcg/grid/patch.hpp"

namespace stencilcg {

STENCILCG_INLINE constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }
STENCILCG_INLINE constexpr Index round_up(Index a, Index b) { return divide_up(a, b) * b; }

/// Columns are numbered row by row. The spare number after each row lets a table of coefficients
/// keep the last east coupling there.
STENCILCG_INLINE constexpr Index column_pitch(Index width) { return width + 1; }

/// Longer columns are faster with padding, as are all but the shortest where packs are narrow.
inline constexpr int max_spanned_zdim = max_lanes<double> > 2 ? 5 : 1;

/// Whether columns are left unpadded, in both precisions, so that a CPU's packs span several.
constexpr bool is_spanned(Index zdim) {
  return zdim <= max_spanned_zdim && zdim != max_lanes<double>;
}

/// Where a field's cells lie in memory. k is contiguous, each column is padded to whole packs, and
/// a ring of ghost columns surrounds the grid. Padding holds zero, and so do the ghosts outside
/// the whole grid; the others hold what the last exchange brought from other ranks.
struct Layout {
  Extents extents;
  int lanes = 1;  ///< of a column's packs; 1 only if it is spanned
  Index column_stride = 1;
  Index row_stride = 3;

  /// Takes the widest pack that lengthens a column by at most a third.
  template <class Scalar>
  static Layout of(const Extents& extents) {
    int lanes = is_spanned(extents.zdim) ? 1 : max_lanes<Scalar>;
    while (3 * round_up(extents.zdim, lanes) > 4 * extents.zdim) lanes /= 2;
    // A GPU is quicker on columns that start a 128-byte line. It never reads this further padding.
    constexpr int line = 128 / sizeof(Scalar);
    const int alignment = on_gpu && extents.zdim >= Index{8} * line ? line : lanes;
    const Index column_stride = round_up(extents.zdim, alignment);
    return {extents, lanes, column_stride, (extents.width + 2) * column_stride};
  }

  [[nodiscard]] STENCILCG_INLINE Index offset(Index i, Index j, Index k) const {
    return (i + 1) * row_stride + (j + 1) * column_stride + k;
  }

  [[nodiscard]] STENCILCG_INLINE Index column_number(Index i, Index j) const {
    return i * column_pitch(extents.width) + j;
  }
  [[nodiscard]] STENCILCG_INLINE ColumnIndex column(Index number) const {
    return {number / column_pitch(extents.width), number % column_pitch(extents.width)};
  }

  [[nodiscard]] Index size() const { return (extents.height + 2) * row_stride; }
};

/// Calls `function` with the lesser of `lanes` and `MaxLanes` as a compile-time constant.
template <int MaxLanes, class Function>
auto with_lanes(int lanes, const Function& function) {
  if constexpr (MaxLanes > 1) {
    if (lanes < MaxLanes) return with_lanes<MaxLanes / 2>(lanes, function);
  }
  return function(std::integral_constant<int, MaxLanes>{});
}

}  // namespace stencilcg
