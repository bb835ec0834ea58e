#pragma once

// How the columns' coefficients lie in memory. A full table has eight words for each column. Where
// columns are very short those outweigh the fields, so an exactly symmetric operator may have a
// compact table, in which a column's east and south are its neighbours' west and north. It has an
// array for each coefficient, so that one load serves a pack that spans columns.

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

/// The same for a pack that spans several columns, lane by lane.
template <class Values>
struct SpanCoefficients {
  Stencil<Values> stencil;
  Values inverse_centre;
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
        array_length_(compact ? places(patch, true) : 0),
        pitch_(column_pitch(patch.j.size())),
        origin_(-patch.i.begin * pitch_ - patch.j.begin) {}

  /// Whether a compact table is allowed, and the smaller.
  static bool may_be_compact(const Patch& patch, Index zdim) {
    return zdim <= max_compact_zdim && size(patch, true) < size(patch, false);
  }

  /// The words that it takes.
  static Index size(const Patch& patch, bool compact) {
    return places(patch, compact) * (compact ? Index{array_count} : full_words);
  }

  [[nodiscard]] STENCILCG_INLINE bool compact() const { return array_length_ > 0; }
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
    return read_compact<Full>(n, [](const Scalar* word) { return *word; });
  }

  /// For a full pack, from column `first` on, of columns that have `Cells` cells each. Couplings
  /// along k are zero where they would lead into the next column.
  template <int Cells, int... Lane>
  [[nodiscard]] STENCILCG_INLINE auto span(Index first,
                                           std::integer_sequence<int, Lane...> /*lanes*/) const {
    using Values = Pack<Scalar, sizeof...(Lane)>;
    SpanCoefficients<Values> span;
    if (compact()) {
      span = read_compact<decltype(span)>(
          first, [](const Scalar* words) { return load_repeated<sizeof...(Lane), Cells>(words); });
    } else {
      const Full* const c = full() + first;
      const auto gathered = [&](Scalar Stencil<Scalar>::*slot) {
        return Values{c[Lane / Cells].stencil.*slot...};
      };
      using S = Stencil<Scalar>;
      span = {{gathered(&S::west), gathered(&S::east), gathered(&S::south), gathered(&S::north),
               gathered(&S::bottom), gathered(&S::top), gathered(&S::centre)},
              Values{c[Lane / Cells].inverse_centre...}};
    }
    span.stencil.bottom = keep_where(span.stencil.bottom, Values{Lane % Cells...});
    span.stencil.top = keep_where(span.stencil.top, Values{(Lane + 1) % Cells...});
    return span;
  }

  STENCILCG_INLINE Full operator()(Index i, Index j) const { return at<1>(number(i, j)); }

  /// Hints at what a sweep reads first for this column.
  template <int Lanes>
  void prefetch(Index n) const {
    if (!compact_for<Lanes>()) return prefetch_pack(full() + n);
    prefetch_pack(array(north) + n + pitch_);
    for (const Array other : {west, top, centre}) prefetch_pack(array(other) + n);
  }

  /// Whether a compact table can take this column, after all before it in `patch`.
  [[nodiscard]] bool fits(const Patch& patch, Index i, Index j, const Stencil<Scalar>& c) const {
    const Index n = number(i, j);
    return c.bottom == c.top && (j == patch.j.begin || c.west == array(west)[n]) &&
           (i == patch.i.begin || c.north == array(north)[n]);
  }

  STENCILCG_INLINE void store(Index i, Index j, const Stencil<Scalar>& c) const {
    const Index n = number(i, j);
    const Scalar inverse = c.centre == 0 ? 0 : 1 / c.centre;
    if (compact()) {
      array(west)[n] = c.west;
      array(west)[n + 1] = c.east;
      array(north)[n] = c.north;
      array(north)[n + pitch_] = c.south;
      array(top)[n] = c.top;
      array(centre)[n] = c.centre;
      array(inverse_centre)[n] = inverse;
    } else {
      full()[n] = {c, inverse};
    }
  }

 private:
  enum Array : std::uint8_t { west, north, top, centre, inverse_centre, array_count };
  static constexpr Index full_words = sizeof(Full) / sizeof(Scalar);

  /// In a compact table, one more row holds the south of the last.
  static Index places(const Patch& patch, bool compact) {
    return (patch.i.size() + (compact ? 1 : 0)) * column_pitch(patch.j.size());
  }

  [[nodiscard]] STENCILCG_INLINE Full* full() const { return reinterpret_cast<Full*>(words_); }
  [[nodiscard]] STENCILCG_INLINE Scalar* array(Array which) const {
    return words_ + which * array_length_;
  }

  template <class Result, class Load>
  [[nodiscard]] STENCILCG_INLINE Result read_compact(Index n, const Load& load) const {
    const auto along_k = load(array(top) + n);
    return {{load(array(west) + n), load(array(west) + n + 1), load(array(north) + n + pitch_),
             load(array(north) + n), along_k, along_k, load(array(centre) + n)},
            load(array(inverse_centre) + n)};
  }

  Scalar* words_ = nullptr;
  Index array_length_ = 0;  ///< 0 for a full table
  Index pitch_ = 0;
  Index origin_ = 0;  ///< the number that column (0, 0) would have
};

}  // namespace stencilcg
