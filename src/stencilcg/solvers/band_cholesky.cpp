#include "stencilcg/solvers/band_cholesky.hpp"

#include <cmath>

#include "stencilcg/dense/cholesky.hpp"
#include "stencilcg/grid/memory.hpp"
#include "stencilcg/grid/vector_operations.hpp"

namespace stencilcg {
namespace {

dense::BandShape shape_of(const Extents& extents) {
  return {extents.cells(), BandNumbering(extents).bandwidth};
}

/// The sign of the first pivot, which all others must share.
template <class Columns>
KOKKOS_INLINE_FUNCTION int sign_of(const Columns& columns) {
  return columns(0, 0).stencil.centre < 0 ? -1 : 1;
}

/// The lower band of A times its sign. A fixed cell keeps only its diagonal.
template <class Scalar>
dense::BandMatrix<Scalar> assemble_band(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                                        const BandNumbering& numbering) {
  require_memory({.backend = BandCholesky<Scalar>::bytes(a.extents())});
  dense::BandMatrix<Scalar> band(space, shape_of(a.extents()));
  const auto columns = a.columns();
  const Layout layout = Layout::of<Scalar>(a.extents());
  const FixedMask fixed = a.fixed().mask();
  Kokkos::parallel_for(
      "stencilcg::cholesky::assemble", RangePolicy(space, 0, a.extents().cells()),
      KOKKOS_LAMBDA(Index row) {
        const Cell cell = numbering.cell(row);
        const Stencil<Scalar> c = columns(cell.i, cell.j).stencil;
        const int sign = sign_of(columns);
        band(row, row) = sign * c.centre;
        const Index own = layout.offset(cell.i, cell.j, cell.k);
        if (fixed.holds(own)) return;
        if (cell.i > 0 && !fixed.holds(own - layout.row_stride))
          band(row, row - numbering.stride.i) = sign * c.north;
        if (cell.j > 0 && !fixed.holds(own - layout.column_stride))
          band(row, row - numbering.stride.j) = sign * c.west;
        if (cell.k > 0 && !fixed.holds(own - 1))
          band(row, row - numbering.stride.k) = sign * c.bottom;
      });
  return band;
}

/// Copies `r`, times the sign of A, into the order of the matrix.
template <class Scalar>
void to_rows(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
             const BandNumbering& numbering, const Field<Scalar>& r,
             const dense::Array<Scalar>& rows) {
  const auto columns = a.columns();
  const auto cells = r.cells();
  Kokkos::parallel_for(
      "stencilcg::cholesky::to_rows", RangePolicy(space, 0, rows.size()), KOKKOS_LAMBDA(Index row) {
        const Cell cell = numbering.cell(row);
        rows(row) = sign_of(columns) * cells(cell.i, cell.j, cell.k);
      });
}

template <class Scalar>
void to_cells(const ExecutionSpace& space, const BandNumbering& numbering,
              const dense::Array<Scalar>& rows, Field<Scalar>& e) {
  const auto cells = e.cells();
  Kokkos::parallel_for(
      "stencilcg::cholesky::to_cells", RangePolicy(space, 0, rows.size()),
      KOKKOS_LAMBDA(Index row) {
        const Cell cell = numbering.cell(row);
        cells(cell.i, cell.j, cell.k) = rows(row);
      });
}

}  // namespace

template <class Scalar>
BandCholesky<Scalar>::BandCholesky(const ExecutionSpace& space, const ColumnStencil<Scalar>& a)
    : a_(a),
      numbering_(a.extents()),
      factor_(assemble_band(space, a, numbering_)),
      rows_(allocate<dense::Array<Scalar>>("stencilcg::cholesky::rows", a.extents().cells())),
      r_(space, "stencilcg::cholesky::r", a.extents()),
      e_(space, "stencilcg::cholesky::e", a.extents()) {
  if (const auto row = dense::factor(space, factor_)) failed_pivot_ = numbering_.cell(*row);
}

template <class Scalar>
double BandCholesky<Scalar>::bytes(const Extents& extents) {
  const double fields = 2 * Field<Scalar>::bytes(extents);
  return fields + dense::BandMatrix<Scalar>::bytes(shape_of(extents)) +
         static_cast<double>(extents.cells()) * sizeof(Scalar);
}

template <class Scalar>
Status BandCholesky<Scalar>::run(const ExecutionSpace& space, const Goal& goal, double weight,
                                 Field<Scalar>& x) {
  if (failed_pivot_) return Status::indefinite;
  goal.timed(space, "substitute", [&] {
    to_rows(space, a_, numbering_, r_, rows_);
    dense::substitute(space, factor_, rows_);
    to_cells(space, numbering_, rows_, e_);
  });
  const double before = norm(space, r_);
  const double after = a_.residual_norm(space, r_, e_);
  if (!std::isfinite(after)) return Status::breakdown;

  // The factor of a matrix that is singular in this precision can do more harm than good.
  if (after < before) axpby(space, weight, e_, 1, x);
  if (!goal.record(std::min(before, after))) return Status::interrupted;
  return after <= before / 2 ? Status::converged : Status::stagnated;
}

template <class Scalar>
IterationCost BandCholesky<Scalar>::cost() const {
  // Each substitution multiplies and adds every entry of the band.
  const auto entries = static_cast<double>(2 * (numbering_.bandwidth + 1));
  return {2 * entries, entries * sizeof(Scalar)};
}

template class BandCholesky<float>;
template class BandCholesky<double>;

}  // namespace stencilcg
