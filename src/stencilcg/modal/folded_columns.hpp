#pragma once

// Half the sines are symmetric about the middle of a column and half antisymmetric. Folding the
// column into sums and differences therefore turns the transform into two products of half the
// size. These are the two directions, each as the source and the sink of such a pair of products.

#include "stencilcg/modal/planes.hpp"

namespace stencilcg::modal {

/// A pack for the symmetric product and one for the antisymmetric.
template <class Scalar, int Lanes>
struct PackPair {
  Pack<Scalar, Lanes> part[2];
};

/// Where a column lies in the field and in the first group's plane.
struct ColumnOffsets {
  Index field;
  Index plane;
};

template <class Scalar>
struct FoldedColumns {
  Layout layout;
  Planes<Scalar> planes;
  int groups;
  int group_shift;  ///< log2 of the group size

  [[nodiscard]] STENCILCG_INLINE int half() const {
    return static_cast<int>(layout.extents.zdim + 1) / 2;
  }

  [[nodiscard]] STENCILCG_INLINE ColumnOffsets column(Index number) const {
    const Index i = number / layout.extents.width;
    const Index j = number - i * layout.extents.width;
    return {layout.offset(i, j, 0),
            planes.at({0, 0, static_cast<int>(i), static_cast<int>(j)}) - planes.data};
  }

  /// The n-th symmetric (part 0) or antisymmetric mode of a column; null past the last group.
  [[nodiscard]] STENCILCG_INLINE Scalar* mode(const ColumnOffsets& at, int part, int n) const {
    const int group = 2 * (n >> group_shift) + part;
    if (group >= groups) return nullptr;
    return planes.data + at.plane + group * planes.plane_stride() + (n & (planes.group_size - 1));
  }
};

template <class Scalar>
struct ToModes : FoldedColumns<Scalar> {
  static constexpr bool reads_field = true;
  const Scalar* field;

  /// Lanes past the middle meet zeros in the matrix.
  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE PackPair<Scalar, Lanes> load(const ColumnOffsets& at,
                                                              int k) const {
    const Scalar* const column = field + at.field;
    const auto low = load_unaligned<Lanes>(column + k);
    const auto high =
        reverse(load_unaligned<Lanes>(column + this->layout.extents.zdim - Lanes - k));
    return {{low + high, low - high}};
  }

  /// Hints at the stores of the two packs from `n` on.
  void prefetch(const ColumnOffsets& at, int n, int lanes) const {
    for (int pack = 0; pack < 4; ++pack)
      prefetch_pack(this->mode(at, pack % 2, n + pack / 2 * lanes));
  }

  template <int Lanes>
  STENCILCG_INLINE void store(const ColumnOffsets& at, int n,
                              const PackPair<Scalar, Lanes>& values) const {
    for (int part = 0; part < 2; ++part) {
      if (Scalar* const to = this->mode(at, part, n)) store_pack(to, values.part[part]);
    }
  }
};

template <class Scalar>
struct FromModes : FoldedColumns<Scalar> {
  static constexpr bool reads_field = false;
  Scalar* field;
  double weight;

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE PackPair<Scalar, Lanes> load(const ColumnOffsets& at,
                                                              int n) const {
    PackPair<Scalar, Lanes> values{};
    for (int part = 0; part < 2; ++part) {
      if (const Scalar* const from = this->mode(at, part, n))
        values.part[part] = load_pack<Lanes>(from);
    }
    return values;
  }

  /// Hints at the stores of the two packs from `k` on.
  void prefetch(const ColumnOffsets& at, int k, int lanes) const {
    for (const int cell : {k, k + lanes}) {
      prefetch_pack(field + at.field + cell);
      prefetch_pack(field + at.field + this->layout.extents.zdim - lanes - cell);
    }
  }

  template <int Lanes>
  STENCILCG_INLINE void store(const ColumnOffsets& at, int k,
                              const PackPair<Scalar, Lanes>& values) const {
    const auto zdim = static_cast<int>(this->layout.extents.zdim);
    Scalar* const column = field + at.field;
    const auto low = values.part[0] + values.part[1];
    const auto high = values.part[0] - values.part[1];
    if (k + Lanes <= zdim / 2) {
      add(column + k, low);
      add(column + zdim - Lanes - k, reverse(high));
      return;
    }
    for (int lane = 0; lane < Lanes; ++lane) {
      if (k + lane < this->half()) add(column + k + lane, Pack<Scalar, 1>{{low[lane]}});
      if (k + lane < zdim / 2) add(column + zdim - 1 - k - lane, Pack<Scalar, 1>{{high[lane]}});
    }
  }

 private:
  template <class AnyPack>
  STENCILCG_INLINE void add(Scalar* to, const AnyPack& values) const {
    store_unaligned(to,
                    load_unaligned<lanes_of<AnyPack>>(to) + static_cast<Scalar>(weight) * values);
  }
};

}  // namespace stencilcg::modal
