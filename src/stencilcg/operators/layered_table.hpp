#pragma once

// An operator of the form A_plane (x) M + W (x) T: a body whose layers have any thickness, and
// differ in nothing but a factor of their conductivities.

#include "stencilcg/operators/link_row.hpp"

namespace stencilcg {

/// What a column contributes to the links of its cells.
template <class Value>
struct alignas(16) LayeredColumn {
  Value west, east, south, north, ground;  ///< for a unit of thickness
  Value vertical;                          ///< the link along k across a unit of distance
  Value bottom_ground, top_ground;         ///< of the first cell and of the last
};

/// What the layers contribute, each as an array along k that is zero in a column's padding.
template <class Scalar>
struct LayerProfile {
  using Array = const Scalar*;

  Array thickness;          ///< times the layer's factor
  Array down, up;           ///< the link to the neighbour for a `vertical` of 1; 0 if there is none
  Array is_bottom, is_top;  ///< 1 or 0
};

/// Both factors, in memory that another object owns. It is only for columns that are not spanned.
template <class ScalarType>
struct LayeredTable {
  using Scalar = ScalarType;
  static constexpr bool takes_spans = false;
  static constexpr bool varies_along_k = true;

  const LayeredColumn<Scalar>* columns;  ///< by Layout::column_number
  LayerProfile<Scalar> profile;
  Layout layout;
  bool periodic_k;

  template <int Lanes, class Real>
  [[nodiscard]] STENCILCG_INLINE LayeredColumn<Real> column(Index number) const {
    const LayeredColumn<Scalar> c = columns[number];
    return {c.west, c.east, c.south, c.north, c.ground, c.vertical, c.bottom_ground, c.top_ground};
  }

  template <class Site>
  [[nodiscard]] STENCILCG_INLINE auto around(const Site& site, const Scalar* field) const {
    return periodic_k ? site.around_periodic(field, layout.extents.zdim) : site.around(field);
  }

  template <class Site, class Real>
  [[nodiscard]] STENCILCG_INLINE auto row(const Site& site, const LayeredColumn<Real>& c) const {
    using Values = typename Site::Values;
    return LinkRow<Values>{
        product<Values>(c, [&](const Scalar* array) { return site.load_layers(array); })};
  }

  [[nodiscard]] STENCILCG_INLINE Links<double> links(const Cell& cell) const {
    return product<double>(column<1, double>(layout.column_number(cell.i, cell.j)),
                           [&](const Scalar* array) { return array[cell.k]; });
  }

  STENCILCG_INLINE static void prefetch_ahead(Index /*offset*/) {}
  void prefetch_column(Index number, Index ahead) const { prefetch_pack(columns + number + ahead); }
  static void prefetch_cells(Index /*offset*/) {}

 private:
  template <class Values, class Real, class Load>
  STENCILCG_INLINE Links<Values> product(const LayeredColumn<Real>& c, const Load& load) const {
    const Values thickness = load(profile.thickness);
    return {c.west * thickness,
            c.east * thickness,
            c.south * thickness,
            c.north * thickness,
            c.vertical * load(profile.down),
            c.vertical * load(profile.up),
            c.ground * thickness + c.bottom_ground * load(profile.is_bottom) +
                c.top_ground * load(profile.is_top)};
  }
};

}  // namespace stencilcg
