#pragma once

#include <concepts>

#include "stencilcg/operators/coefficients.hpp"

namespace stencilcg {

/// The rows of the cells of a pack.
template <class Row, class Values>
concept StencilRow = requires(const std::remove_cvref_t<Row>& row, const Star<Values>& x) {
  { row.apply(x) } -> std::same_as<Values>;
  { row.diagonal() * x.centre } -> std::same_as<Values>;
  { row.inverse_diagonal() * x.centre } -> std::same_as<Values>;
  { row.in_differences(0.0).apply(x) } -> std::same_as<Values>;
};

/// How kernels read coefficients, however those are stored: first what a column shares, and then
/// the rows at each of its sites.
template <class Table, class AnySite = Site<double, 2>, class Values = typename AnySite::Values>
concept CoefficientTable = requires(const Table& table, const AnySite& site, Index number,
                                    const typename Table::Scalar* field) {
  { Table::takes_spans } -> std::convertible_to<bool>;
  { Table::varies_along_k } -> std::convertible_to<bool>;
  { table.row(site, table.template column<2, double>(number)) } -> StencilRow<Values>;
  // A field's neighbours, which wrap round where the operator is periodic along k.
  { table.around(site, field) } -> std::same_as<Star<Values>>;
  table.prefetch_column(number, number);
  table.prefetch_cells(number);
};

/// The base of a kernel that reads an operator. One that is not `Masked` is only for operators
/// without fixed cells.
template <CoefficientTable Table, class RealType, int SumCount, bool Masked = true>
struct StencilKernel {
  using Scalar = typename Table::Scalar;
  using Real = RealType;
  static constexpr int sum_count = SumCount;
  static constexpr bool takes_spans = Table::takes_spans;
  static constexpr bool varies_along_k = Table::varies_along_k;

  Table table;
  FixedMask fixed;

  template <int Lanes, class Place>
  [[nodiscard]] STENCILCG_INLINE auto column(const Place& place) const {
    return table.template column<Lanes, Real>(place);
  }

  template <class Site>
  [[nodiscard]] STENCILCG_INLINE std::uint32_t fixed_word(const Site& site) const {
    return Masked ? fixed.word(site.offset) : 0;
  }

  /// Whether all cells of a site are fixed, and leaving it out pays. On a GPU, a branch would hold
  /// back the loads that follow it.
  template <class Site>
  STENCILCG_INLINE static bool skips(const Site& site, std::uint32_t word) {
    constexpr std::uint32_t all = (1U << lanes_of<typename Site::Values>)-1;
    return !on_gpu && (FixedMask::bits(word, site.offset) & all) == all;
  }

  /// `values` with zero in the fixed cells.
  template <class Site, class Values>
  STENCILCG_INLINE static Values only_free(const Site& site, const Values& values,
                                           std::uint32_t word) {
    return drop_lanes(values, FixedMask::bits(word, site.offset));
  }

  /// A x at a site, given the neighbourhood of x.
  template <class Site, class Row, class Values>
  STENCILCG_INLINE static Values product(const Site& site, const Row& row, const Star<Values>& x,
                                         std::uint32_t word) {
    return only_free(site, site.clip(row.apply(x)), word);
  }

  /// b - A x at a site, in differences, so that an offset in x costs no accuracy.
  template <class Site, class Row, class Values>
  STENCILCG_INLINE static Values residual(const Site& site, const Row& row, const Values& b,
                                          const Star<Values>& x, std::uint32_t word) {
    return only_free(site, b - product(site, row.in_differences(row_sum_rounding<Scalar>), x, 0),
                     word);
  }
};

}  // namespace stencilcg
