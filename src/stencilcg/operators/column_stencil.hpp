#pragma once

#include "stencilcg/operators/coefficients.hpp"
#include "stencilcg/operators/fixed_cells.hpp"
#include "stencilcg/operators/linear_operator.hpp"

namespace stencilcg {

/// The seven-point operator with one stencil for each column, and zero outside the grid.
/// Products and residuals are zero in fixed cells. Copies share the coefficients.
template <class Scalar>
class ColumnStencil final : public LinearOperator<Scalar> {
 public:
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

  /// An operator with the same fixed cells, from a table that is on the back end already.
  [[nodiscard]] ColumnStencil with_coefficients(const Coefficients<Scalar>& coefficients) const {
    ColumnStencil copy = *this;
    copy.coefficients_ = coefficients;
    return copy;
  }

  /// The most memory that an operator of these extents takes.
  static double bytes(const Extents& extents) {
    return Coefficients<Scalar>::bytes(Patch::whole(extents));
  }
  /// The most that it takes on the host while it is constructed.
  static double staging_bytes(const Extents& extents) {
    return Coefficients<Scalar>::staging_bytes(Patch::whole(extents), extents.zdim);
  }

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// Those of this rank's part.
  [[nodiscard]] Extents extents() const { return grid_.local(); }
  [[nodiscard]] const CentreRange& centres() const { return coefficients_.centres(); }
  [[nodiscard]] const FixedCells& fixed() const { return fixed_; }

  /// Those of this rank's part.
  [[nodiscard]] const Coefficients<Scalar>& coefficients() const { return coefficients_; }
  /// The same for kernels while this operator lives, by their indices in the whole grid.
  [[nodiscard]] const CoefficientTable<Scalar>& on_part() const { return coefficients_.table(); }
  /// The same, counted from the part's corner.
  [[nodiscard]] CoefficientTable<Scalar> columns() const { return on_part().local(); }
  /// The coefficients of grid().surroundings(), which all ranks fetch together.
  [[nodiscard]] Coefficients<Scalar> surroundings(const ExecutionSpace& space) const {
    return coefficients_.with_ghosts(space, grid_);
  }
  /// The words of coefficients that a product must read for each cell.
  [[nodiscard]] double words_per_cell() const {
    return coefficients_.words_per_column() / static_cast<double>(grid_.whole().zdim);
  }

  void apply(const ExecutionSpace& space, const Field<Scalar>& x, Field<Scalar>& y) const override;

  /// r = scale (b - A x), computed in double precision and rounded once.
  void residual(const ExecutionSpace& space, const Field<Scalar>& b, const Field<Scalar>& x,
                double scale, Field<Scalar>& r) const;

  /// |b - A x|, computed in double precision.
  [[nodiscard]] double residual_norm(const ExecutionSpace& space, const Field<Scalar>& b,
                                     const Field<Scalar>& x) const;

 private:
  Grid grid_;
  Coefficients<Scalar> coefficients_;
  FixedCells fixed_;
};

/// The base of a kernel that reads its column's coefficients. One that is not `Masked` is only for
/// operators without fixed cells.
template <class Scalar, class RealType, int SumCount, bool Masked = true>
struct StencilKernel {
  using Real = RealType;
  using Column = ColumnCoefficients<Real>;
  static constexpr int sum_count = SumCount;

  CoefficientTable<Scalar> columns;
  FixedMask fixed;

  // NOLINTNEXTLINE(google-explicit-constructor): a kernel's list of values starts with its operator
  StencilKernel(const ColumnStencil<Scalar>& a) : columns(a.columns()), fixed(a.fixed().mask()) {}

  template <int Lanes, class Place>
  [[nodiscard]] STENCILCG_INLINE auto column(const Place& place) const {
    return columns.template at<Lanes, Real>(place);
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
  template <class Site, class AnyColumn, class Values>
  STENCILCG_INLINE Values product(const Site& site, const AnyColumn& column,
                                  const Star<Values>& x) const {
    return product(site, column, x, fixed_word(site));
  }
  template <class Site, class AnyColumn, class Values>
  STENCILCG_INLINE static Values product(const Site& site, const AnyColumn& column,
                                         const Star<Values>& x, std::uint32_t word) {
    return only_free(site, site.clip(apply_stencil(column.stencil, x)), word);
  }

  /// b - A x at a site.
  template <class Site, class AnyColumn, class Values = typename Site::Values>
  STENCILCG_INLINE Values residual(const Site& site, const AnyColumn& column, const Scalar* b,
                                   const Scalar* x) const {
    const Values rhs = site.load(b);
    const Star<Values> star = site.around(x);
    return residual(site, column, rhs, star, fixed_word(site));
  }
  template <class Site, class AnyColumn, class Values>
  STENCILCG_INLINE static Values residual(const Site& site, const AnyColumn& column,
                                          const Values& b, const Star<Values>& x,
                                          std::uint32_t word) {
    return only_free(site, b - product(site, column, x, 0), word);
  }
};

}  // namespace stencilcg
