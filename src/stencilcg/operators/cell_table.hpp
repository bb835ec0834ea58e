#pragma once

#include "stencilcg/operators/link_row.hpp"

namespace stencilcg {

/// Links and a ground for each cell, in arrays with a field's layout that another object owns.
template <class ScalarType>
struct CellTable {
  using Scalar = ScalarType;
  static constexpr bool takes_spans = true;
  static constexpr bool varies_along_k = true;
  struct Column {};

  /// `bottom` holds each link one cell lower, so that a symmetric operator can share `top`.
  Links<const Scalar*> arrays;
  Layout layout;
  bool periodic_k;

  template <int Lanes, class Real, class Place>
  [[nodiscard]] STENCILCG_INLINE static Column column(const Place& /*place*/) {
    return {};
  }

  template <class Site>
  [[nodiscard]] STENCILCG_INLINE auto around(const Site& site, const Scalar* field) const {
    return periodic_k ? site.around_periodic(field, layout.extents.zdim) : site.around(field);
  }

  template <class Site>
  [[nodiscard]] STENCILCG_INLINE auto row(const Site& site, Column /*column*/) const {
    return LinkRow<typename Site::Values>{{site.load(arrays.west), site.load(arrays.east),
                                           site.load(arrays.south), site.load(arrays.north),
                                           around(site, arrays.bottom).bottom,
                                           site.load(arrays.top), site.load(arrays.centre)}};
  }

  [[nodiscard]] STENCILCG_INLINE Links<double> links(const Cell& cell) const {
    const Index n = layout.offset(cell);
    // Otherwise the place below a column holds no link.
    const Index below = periodic_k && cell.k == 0 ? n + layout.extents.zdim - 1 : n - 1;
    return {arrays.west[n],       arrays.east[n], arrays.south[n], arrays.north[n],
            arrays.bottom[below], arrays.top[n],  arrays.centre[n]};
  }

  STENCILCG_INLINE void prefetch_ahead(Index offset) const {
    if constexpr (!on_gpu) prefetch_cells(offset + 2 * layout.column_stride);
  }

  template <class Place>
  static void prefetch_column(const Place& /*place*/, Index /*ahead*/) {}
  void prefetch_cells(Index offset) const {
    prefetch_pack(arrays.east + offset);
    prefetch_pack(arrays.south + offset);
    prefetch_pack(arrays.top + offset);
    prefetch_pack(arrays.centre + offset);
  }
};

}  // namespace stencilcg
