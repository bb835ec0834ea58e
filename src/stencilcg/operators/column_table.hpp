#pragma once

// How the columns' coefficients lie in memory.

#include <algorithm>
#include <cstdint>

#include "stencilcg/comm/column_array.hpp"
#include "stencilcg/operators/link_row.hpp"
#include "stencilcg/operators/stencil.hpp"

namespace stencilcg {

/// What kernels read of a column: eight words, aligned for wide loads. For a span they are packs.
template <class Value>
struct alignas(std::max<std::size_t>(16, sizeof(Value))) ColumnRecord {
  Stencil<Value> stencil;
  Value inverse_centre;

  template <class Values>
  [[nodiscard]] STENCILCG_INLINE Values apply(const Star<Values>& x) const {
    return apply_stencil(stencil, x);
  }
  [[nodiscard]] STENCILCG_INLINE Value diagonal() const { return stencil.centre; }
  [[nodiscard]] STENCILCG_INLINE Value inverse_diagonal() const { return inverse_centre; }
  /// Its couplings to the outside become links to the zeros there.
  [[nodiscard]] STENCILCG_INLINE LinkRow<Value> in_differences(double rounding) const {
    const Stencil<Value>& c = stencil;
    const Value couplings = c.west + c.east + c.south + c.north + c.bottom + c.top;
    return {{-c.west, -c.east, -c.south, -c.north, -c.bottom, -c.top,
             row_sum(c.centre, couplings, rounding)}};
  }
};

/// Coefficients in use. A GPU copies them by wide loads, where a CPU reads each when it is used.
template <class Value>
using Loaded = std::conditional_t<on_gpu, const Value, const Value&>;

enum class TableForm : std::uint8_t {
  records,  ///< one ColumnRecord after another
  arrays,   ///< an array for each coefficient, so that one load serves a span
  compact   ///< the same for an exactly symmetric operator, with each coupling once
};

/// The coefficients of a patch, in memory that another object owns. The kernels need arrays, which
/// may be compact, if and only if the columns are spanned.
template <class ScalarType>
class ColumnTable {
 public:
  using Scalar = ScalarType;
  static constexpr bool takes_spans = true;
  static constexpr bool varies_along_k = false;
  using Record = ColumnRecord<Scalar>;

  ColumnTable() = default;
  /// Spans read the places between arrays and rows too, so those must hold zeros.
  ColumnTable(Scalar* words, const Patch& patch, TableForm form)
      : words_(words),
        array_length_(form == TableForm::records ? 0 : places(patch, form)),
        pitch_(column_pitch(patch.j.size())),
        origin_(-patch.i.begin * pitch_ - patch.j.begin),
        east_(form == TableForm::compact ? start(west) + 1 : start(east)),
        south_(form == TableForm::compact ? start(north) + pitch_ : start(south)),
        bottom_(start(form == TableForm::compact ? top : bottom)) {}

  /// The form that takes any operator.
  static TableForm general_form(Index zdim) {
    return is_spanned(zdim) ? TableForm::arrays : TableForm::records;
  }
  /// The smallest form, if the operator fits it.
  static TableForm smallest_form(const Patch& patch, Index zdim) {
    return is_spanned(zdim) && size(patch, TableForm::compact) < size(patch, TableForm::arrays)
               ? TableForm::compact
               : general_form(zdim);
  }

  /// The words that it takes. A span may read a pack past the last array.
  static Index size(const Patch& patch, TableForm form) {
    return places(patch, form) * (form == TableForm::compact ? east : array_count) +
           (form == TableForm::records ? 0 : max_lanes<float>);
  }

  [[nodiscard]] TableForm form() const {
    if (array_length_ == 0) return TableForm::records;
    return bottom_ == start(top) ? TableForm::compact : TableForm::arrays;
  }

  /// With the columns counted from the patch's corner, as a field's are.
  [[nodiscard]] ColumnTable local() const {
    ColumnTable table = *this;
    table.origin_ = 0;
    return table;
  }

  /// The same table, if it holds records.
  [[nodiscard]] PatchArray<Record> as_array() const { return {records(), origin_, pitch_}; }

  [[nodiscard]] STENCILCG_INLINE Index number(Index i, Index j) const {
    return origin_ + i * pitch_ + j;
  }

  /// What a kernel needs of a column: those of `factor` times the operator, as `Real`. It knows the
  /// form by its lanes, since asking would cost a GPU a few per cent. One lane means one cell here.
  template <int Lanes, class Real = Scalar>
  [[nodiscard]] STENCILCG_INLINE ColumnRecord<Real> at(Index n, Scalar factor = 1,
                                                       Scalar inverse = 1) const {
    const Record own = Lanes == 1 ? flattened(from_arrays(n)) : from_records(n);
    return {stencil_cast<Real>(scaled(factor, own.stencil)),
            static_cast<Real>(inverse * own.inverse_centre)};
  }

  /// The same for each lane of a span.
  template <int Lanes, class Real = Scalar, class Span, class Values = typename Span::Values>
  [[nodiscard]] STENCILCG_INLINE ColumnRecord<Values> at(const Span& span, Scalar factor = 1,
                                                         Scalar inverse = 1) const {
    const ColumnRecord<Values> own{
        read_arrays([&](const Scalar* array) { return span.spread(array, factor); }),
        span.spread(words_ + start(inverse_centre), inverse)};
    return Span::flat || (!Span::whole && span.column_stride == 1) ? flattened(own) : own;
  }

  template <int Lanes, class Real, class Place>
  [[nodiscard]] STENCILCG_INLINE auto column(const Place& place) const {
    return at<Lanes, Real>(place);
  }
  template <class Site, class Column>
  STENCILCG_INLINE static const Column& row(const Site& /*site*/, const Column& column) {
    return column;
  }
  template <class Site>
  STENCILCG_INLINE static auto around(const Site& site, const Scalar* field) {
    return site.around(field);
  }

  /// From a table of any form, unless the caller knows that the columns are not spanned.
  template <bool MayBeSpanned = true>
  [[nodiscard]] STENCILCG_INLINE Record of(Index i, Index j) const {
    return MayBeSpanned && array_length_ > 0 ? from_arrays(number(i, j))
                                             : from_records(number(i, j));
  }
  STENCILCG_INLINE Record operator()(Index i, Index j) const { return of(i, j); }

  static void prefetch_cells(Index /*offset*/) {}
  /// Hints at what a kernel will read so many columns after these.
  void prefetch_column(Index n, Index ahead) const { prefetch_pack(records() + n + ahead); }
  template <class Span, class = typename Span::Values>
  STENCILCG_INLINE void prefetch_column(const Span& span, Index ahead) const {
    const Scalar* const first = words_ + span.first_column + ahead;
    for (const Index array : {start(centre), east_, south_}) prefetch_pack(first + array);
    if (!Span::flat) prefetch_pack(first + bottom_);
    if (form() == TableForm::compact) return;
    for (const Index array : {start(west), start(north)}) prefetch_pack(first + array);
    if (!Span::flat) prefetch_pack(first + start(top));
  }

  /// Whether a compact table can take this column, after all before it in `patch`.
  [[nodiscard]] bool fits(const Patch& patch, Index i, Index j, const Stencil<Scalar>& c) const {
    const Scalar* const own = words_ + number(i, j);
    return c.bottom == c.top && (j == patch.j.begin || c.west == own[start(west)]) &&
           (i == patch.i.begin || c.north == own[start(north)]);
  }

  STENCILCG_INLINE void store(Index i, Index j, const Stencil<Scalar>& c) const {
    const Scalar inverse = c.centre == 0 ? 0 : 1 / c.centre;
    if (array_length_ == 0) {
      records()[number(i, j)] = {c, inverse};
      return;
    }
    Scalar* const own = words_ + number(i, j);
    own[start(west)] = c.west;
    own[east_] = c.east;
    own[south_] = c.south;
    own[start(north)] = c.north;
    own[bottom_] = c.bottom;
    own[start(top)] = c.top;
    own[start(centre)] = c.centre;
    own[start(inverse_centre)] = inverse;
  }

 private:
  /// A compact table ends before `east`.
  enum Array : std::uint8_t {
    west,
    north,
    top,
    centre,
    inverse_centre,
    east,
    south,
    bottom,
    array_count
  };

  /// In a compact table, one more row holds the south of the last.
  static Index places(const Patch& patch, TableForm form) {
    return (patch.i.size() + (form == TableForm::compact ? 1 : 0)) * column_pitch(patch.j.size());
  }

  [[nodiscard]] STENCILCG_INLINE Record* records() const {
    return reinterpret_cast<Record*>(words_);
  }
  [[nodiscard]] STENCILCG_INLINE Index start(Array which) const { return which * array_length_; }

  template <class Read>
  [[nodiscard]] STENCILCG_INLINE auto read_arrays(const Read& read) const {
    return Stencil<decltype(read(words_))>{read(words_ + start(west)),  read(words_ + east_),
                                           read(words_ + south_),       read(words_ + start(north)),
                                           read(words_ + bottom_),      read(words_ + start(top)),
                                           read(words_ + start(centre))};
  }
  [[nodiscard]] STENCILCG_INLINE Record from_arrays(Index n) const {
    return {read_arrays([n](const Scalar* array) { return array[n]; }),
            words_[start(inverse_centre) + n]};
  }
  [[nodiscard]] STENCILCG_INLINE Record from_records(Index n) const {
    Loaded<Record> own = records()[n];
    return {stencil_cast<Scalar>(own.stencil), own.inverse_centre};
  }

  /// For columns of one cell, whose couplings along k need not be read. Only a negative zero lets
  /// the compiler drop their terms from a sum.
  template <class Value>
  STENCILCG_INLINE static ColumnRecord<Value> flattened(ColumnRecord<Value> c) {
    c.stencil.bottom = c.stencil.top = -Value{};
    return c;
  }

  Scalar* words_ = nullptr;
  Index array_length_ = 0;  ///< 0 for records
  Index pitch_ = 0;
  Index origin_ = 0;                         ///< the number that column (0, 0) would have
  Index east_ = 0, south_ = 0, bottom_ = 0;  ///< the starts that depend on the form
};

}  // namespace stencilcg
