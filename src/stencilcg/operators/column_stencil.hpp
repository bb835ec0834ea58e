#pragma once

#include <algorithm>
#include <cmath>

#include "stencilcg/operators/fixed_cells.hpp"
#include "stencilcg/operators/linear_operator.hpp"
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

/// The least and greatest centre coefficient.
struct CentreRange {
  double min;
  double max;

  /// 1 or -1, the sign of a definite operator with these centres; 0 if there is no such operator.
  [[nodiscard]] int sign() const { return min > 0 ? 1 : max < 0 ? -1 : 0; }

  /// The power of two, with the centres' sign, that brings the largest of them into [1, 2).
  [[nodiscard]] double normalising_scale() const {
    const double largest = std::max(max, -min);
    return largest == 0 ? 1 : std::ldexp(sign() < 0 ? -1.0 : 1.0, -std::ilogb(largest));
  }
};

/// The seven-point operator with one stencil for each column, and zero outside the grid.
/// Products and residuals are zero in fixed cells. Copies share the coefficients.
template <class Scalar>
class ColumnStencil final : public LinearOperator<Scalar> {
 public:
  using Columns =
      Kokkos::View<const ColumnCoefficients<Scalar>**, Kokkos::LayoutRight, MemorySpace>;

  /// Calls `source` for each of this rank's columns in row-major order, from this thread, with its
  /// indices in the whole grid. Throws InputError for a coefficient that is not finite as a Scalar.
  ColumnStencil(const ExecutionSpace& space, const Grid& grid, const StencilSource& source);

  /// This operator with the cells fixed in which `marks` is not zero.
  template <class Mark>
  [[nodiscard]] ColumnStencil with_fixed(const ExecutionSpace& space,
                                         const Field<Mark>& marks) const {
    require_same(grid_, marks.grid(), "the mask of fixed cells");
    return with_fixed(FixedCells(space, marks, Layout::of<Scalar>(extents())));
  }
  /// The same, for the fixed cells of another operator of this Scalar.
  [[nodiscard]] ColumnStencil with_fixed(const FixedCells& fixed) const {
    ColumnStencil copy = *this;
    copy.fixed_ = fixed;
    return copy;
  }

  /// An operator with the same fixed cells, from coefficients that are on the back end already.
  [[nodiscard]] ColumnStencil with_columns(const Columns& columns,
                                           const CentreRange& centres) const {
    ColumnStencil copy = *this;
    copy.columns_ = columns;
    copy.centres_ = centres;
    return copy;
  }

  /// The memory that an operator of these extents takes.
  static double bytes(const Extents& extents) {
    return static_cast<double>(extents.columns()) * sizeof(ColumnCoefficients<Scalar>);
  }

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// Those of this rank's part.
  [[nodiscard]] Extents extents() const { return grid_.local(); }
  [[nodiscard]] const CentreRange& centres() const { return centres_; }
  [[nodiscard]] const FixedCells& fixed() const { return fixed_; }

  /// The (height, width) coefficients of this rank's part.
  [[nodiscard]] const Columns& columns() const { return columns_; }
  /// The same, by their indices in the whole grid.
  [[nodiscard]] PatchArray<const ColumnCoefficients<Scalar>> on_part() const {
    return PatchArray<const ColumnCoefficients<Scalar>>::on(grid_.part(), columns_.data());
  }
  /// The coefficients of grid().surroundings(), which all ranks fetch together.
  [[nodiscard]] Columns surroundings(const ExecutionSpace& space) const;

  void apply(const ExecutionSpace& space, const Field<Scalar>& x, Field<Scalar>& y) const override;

  /// r = scale (b - A x), computed in double precision and rounded once.
  void residual(const ExecutionSpace& space, const Field<Scalar>& b, const Field<Scalar>& x,
                double scale, Field<Scalar>& r) const;

  /// |b - A x|, computed in double precision.
  [[nodiscard]] double residual_norm(const ExecutionSpace& space, const Field<Scalar>& b,
                                     const Field<Scalar>& x) const;

 private:
  Grid grid_;
  CentreRange centres_;
  Columns columns_;
  FixedCells fixed_;
};

/// The base of a kernel that reads its column's coefficients. One that is not `Masked` is only for
/// operators without fixed cells.
template <class Scalar, class RealType, int SumCount, bool Masked = true>
struct StencilKernel {
  using Real = RealType;
  using Column = ColumnCoefficients<Real>;
  static constexpr int sum_count = SumCount;

  const ColumnCoefficients<Scalar>* columns;
  FixedMask fixed;

  // NOLINTNEXTLINE(google-explicit-constructor): a kernel's list of values starts with its operator
  StencilKernel(const ColumnStencil<Scalar>& a)
      : columns(a.columns().data()), fixed(a.fixed().mask()) {}

  [[nodiscard]] STENCILCG_INLINE Column column(Index number) const {
    const ColumnCoefficients<Scalar> stored = columns[number];
    return {stencil_cast<Real>(stored.stencil), stored.inverse_centre};
  }

  template <class Site>
  [[nodiscard]] STENCILCG_INLINE std::uint32_t fixed_word(const Site& site) const {
    return Masked ? fixed.word(site.offset) : 0;
  }

  /// `values` with zero in the fixed cells.
  template <class Site, class Values>
  STENCILCG_INLINE static Values only_free(const Site& site, const Values& values,
                                           std::uint32_t word) {
    return drop_lanes(values, FixedMask::bits(word, site.offset));
  }

  /// A x at a site, given the neighbourhood of x.
  template <class Site, class Values>
  STENCILCG_INLINE Values product(const Site& site, const Column& column,
                                  const Star<Values>& x) const {
    return product(site, column, x, fixed_word(site));
  }
  template <class Site, class Values>
  STENCILCG_INLINE static Values product(const Site& site, const Column& column,
                                         const Star<Values>& x, std::uint32_t word) {
    return only_free(site, site.clip(apply_stencil(column.stencil, x)), word);
  }

  /// b - A x at a site.
  template <class Site, class Values = typename Site::Values>
  STENCILCG_INLINE Values residual(const Site& site, const Column& column, const Scalar* b,
                                   const Scalar* x) const {
    const Values rhs = site.load(b);
    const Star<Values> star = site.around(x);
    return residual(site, column, rhs, star, fixed_word(site));
  }
  template <class Site, class Values>
  STENCILCG_INLINE static Values residual(const Site& site, const Column& column, const Values& b,
                                          const Star<Values>& x, std::uint32_t word) {
    return only_free(site, b - product(site, column, x, 0), word);
  }
};

}  // namespace stencilcg
