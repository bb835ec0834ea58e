#pragma once

#include "stencilcg/grid/layout.hpp"

namespace stencilcg {

/// Seven things, one for a cell and one for each neighbour, in the order of the stencil's slots.
template <class T>
struct Star {
  T west;    ///< (i, j - 1, k)
  T east;    ///< (i, j + 1, k)
  T south;   ///< (i + 1, j, k)
  T north;   ///< (i - 1, j, k)
  T bottom;  ///< (i, j, k - 1)
  T top;     ///< (i, j, k + 1)
  T centre;  ///< (i, j, k)
};

/// The pack that a sweep is visiting. It loads and stores any field's values there as `Real`.
template <class Real, int Lanes>
struct Site {
  using Values = Pack<Real, Lanes>;
  static constexpr bool whole = true;  ///< it may store all its lanes

  Index offset;
  Index row_stride;
  int column_stride;
  int top_cells;  ///< in the column's last pack
  bool at_bottom;
  bool at_top;

  Site() = default;
  STENCILCG_INLINE Site(const Layout& layout, Index i, Index j, int k)
      : offset(layout.offset(i, j, k)),
        row_stride(layout.row_stride),
        column_stride(static_cast<int>(layout.column_stride)),
        top_cells(static_cast<int>((layout.extents.zdim - 1) % Lanes) + 1),
        at_bottom(k == 0),
        at_top(k + top_cells == layout.extents.zdim) {}

  /// This site, with the two facts as constants that the compiler can fold.
  [[nodiscard]] STENCILCG_INLINE Site at_ends(bool bottom, bool top) const {
    Site site = *this;
    site.at_bottom = bottom;
    site.at_top = top;
    return site;
  }

  template <class Scalar>
  STENCILCG_INLINE Values load(const Scalar* field) const {
    return convert<Real>(load_pack<Lanes>(field + offset));
  }

  template <class Scalar>
  STENCILCG_INLINE void store(Scalar* field, const Values& values) const {
    store_pack(field + offset, convert<Scalar>(values));
  }

  /// `values` with zero in the lanes that are padding.
  [[nodiscard]] STENCILCG_INLINE Values clip(const Values& values) const {
    return at_top ? keep_lanes(values, top_cells) : values;
  }

  /// The field here and one cell away in each direction.
  template <class Scalar>
  STENCILCG_INLINE Star<Values> around(const Scalar* field) const {
    return around(field, load(field - row_stride), load(field), load(field + row_stride));
  }

  /// The same, for a sweep that already holds the three packs along i.
  template <class Scalar>
  STENCILCG_INLINE Star<Values> around(const Scalar* field, const Values& north,
                                       const Values& centre, const Values& south) const {
    Star<Values> star{load(field - column_stride),
                      load(field + column_stride),
                      south,
                      north,
                      slice<Lanes - 1, Lanes>(Values{}, centre),
                      slice<1, Lanes>(centre, Values{}),
                      centre};
    if constexpr (on_gpu) {
      if (!at_bottom) star.bottom[0] = field[offset - 1];
      if (!at_top) star.top[Lanes - 1] = field[offset + Lanes];
    } else {
      if (!at_bottom) star.bottom = load(field - 1);
      if (!at_top) star.top = load(field + 1);
    }
    return star;
  }
};

}  // namespace stencilcg
