#pragma once

// How the columns' coefficients lie in memory. A full table has eight words for each column. Where
// columns are very short those outweigh the fields, so an exactly symmetric operator may have a
// compact table, in which a column's east and south are its neighbours' west and north.

#include "stencilcg/grid/patch.hpp"
#include "stencilcg/operators/stencil.hpp"

namespace stencilcg {

/// What kernels read of a column: eight words, aligned for wide loads.
template <class Scalar>
struct alignas(16) ColumnCoefficients {
  Stencil<Scalar> stencil;
  Scalar inverse_centre;

  /// Those of `factor` times the operator, as `To`.
  template <class To>
  [[nodiscard]] STENCILCG_INLINE ColumnCoefficients<To> scaled_by(Scalar factor,
                                                                  Scalar inverse) const {
    return {stencil_cast<To>(scaled(factor, stencil)), static_cast<To>(inverse * inverse_centre)};
  }
};

/// Coefficients in use. A GPU copies them by wide loads, where a CPU reads each when it is used.
template <class Value>
using Loaded = std::conditional_t<on_gpu, const Value, const Value&>;

/// The longest columns that may have a compact table. No kernel on them has wider packs, so those
/// that do need not ask; asking would cost a GPU a few per cent.
inline constexpr Index max_compact_zdim = on_gpu ? 1 : 2;

/// The coefficients of a patch, in memory that another object owns.
template <class Scalar>
class CoefficientTable {
 public:
  using Full = ColumnCoefficients<Scalar>;

  CoefficientTable() = default;
  CoefficientTable(Scalar* words, const Patch& patch, bool compact)
      : words_(words),
        inverses_(compact ? words + places(patch, true) * words_in<Half> : nullptr),
        pitch_(column_pitch(patch.j.size())),
        origin_(-patch.i.begin * pitch_ - patch.j.begin) {}

  /// Whether a compact table is allowed, and the smaller.
  static bool may_be_compact(const Patch& patch, Index zdim) {
    return zdim <= max_compact_zdim && size(patch, true) < size(patch, false);
  }

  /// The words that it takes.
  static Index size(const Patch& patch, bool compact) {
    return places(patch, compact) * (compact ? words_in<Half> + 1 : words_in<Full>);
  }

  [[nodiscard]] STENCILCG_INLINE bool compact() const { return inverses_ != nullptr; }
  /// The same, for a kernel whose packs have so many lanes.
  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE bool compact_for() const {
    return Lanes <= max_compact_zdim && compact();
  }

  /// With the columns counted from the patch's corner, as a field's are.
  [[nodiscard]] CoefficientTable local() const {
    CoefficientTable table = *this;
    table.origin_ = 0;
    return table;
  }

  /// The same table, if it is full.
  [[nodiscard]] PatchArray<Full> as_array() const { return {full(), origin_, pitch_}; }

  [[nodiscard]] STENCILCG_INLINE Index number(Index i, Index j) const {
    return origin_ + i * pitch_ + j;
  }

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Full at(Index n) const {
    if (!compact_for<Lanes>()) {
      Loaded<Full> own = full()[n];
      return {stencil_cast<Scalar>(own.stencil), own.inverse_centre};
    }
    Loaded<Half> own = half()[n];
    return {{own.west, half()[n + 1].west, half()[n + pitch_].north, own.north, own.top, own.top,
             own.centre},
            inverses_[n]};
  }

  STENCILCG_INLINE Full operator()(Index i, Index j) const { return at<1>(number(i, j)); }

  /// Hints at what a sweep reads first for this column.
  template <int Lanes>
  void prefetch(Index n) const {
    if (!compact_for<Lanes>()) return prefetch_pack(full() + n);
    prefetch_pack(half() + n + pitch_);
  }

  /// Whether a compact table can take this column, after all before it in `patch`.
  [[nodiscard]] bool fits(const Patch& patch, Index i, Index j, const Stencil<Scalar>& c) const {
    const Half& own = half()[number(i, j)];
    return c.bottom == c.top && (j == patch.j.begin || c.west == own.west) &&
           (i == patch.i.begin || c.north == own.north);
  }

  STENCILCG_INLINE void store(Index i, Index j, const Stencil<Scalar>& c) const {
    const Index n = number(i, j);
    const Scalar inverse = c.centre == 0 ? 0 : 1 / c.centre;
    if (compact()) {
      half()[n] = {c.west, c.north, c.top, c.centre};
      half()[n + 1].west = c.east;
      half()[n + pitch_].north = c.south;
      inverses_[n] = inverse;
    } else {
      full()[n] = {c, inverse};
    }
  }

 private:
  struct alignas(16) Half {
    Scalar west, north, top, centre;
  };

  template <class Record>
  static constexpr Index words_in = sizeof(Record) / sizeof(Scalar);

  /// In a compact table, one more row holds the south of the last.
  static Index places(const Patch& patch, bool compact) {
    return (patch.i.size() + (compact ? 1 : 0)) * column_pitch(patch.j.size());
  }

  [[nodiscard]] STENCILCG_INLINE Full* full() const { return reinterpret_cast<Full*>(words_); }
  [[nodiscard]] STENCILCG_INLINE Half* half() const { return reinterpret_cast<Half*>(words_); }

  Scalar* words_ = nullptr;
  Scalar* inverses_ = nullptr;  ///< of a compact table's centres
  Index pitch_ = 0;
  Index origin_ = 0;  ///< the number that column (0, 0) would have
};

}  // namespace stencilcg
