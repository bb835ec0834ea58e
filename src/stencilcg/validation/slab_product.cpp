#include "stencilcg/validation/slab_product.hpp"

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/sparse/algebra.hpp"
#include "stencilcg/sparse/stencil_rows.hpp"

namespace stencilcg {
namespace {

/// A slab takes about 110 bytes a cell. It stays in the caches of a CPU's cores, and is long enough
/// to hide a GPU's launches. Near-cubes have the fewest neighbours; k is longer, being contiguous.
Extents slab_shape(const ExecutionSpace& space, const Extents& part) {
  Extents slab{std::max<Index>(part.height, 1), std::max<Index>(part.width, 1), part.zdim};
  const Index most_cells = on_gpu ? 1 << 20 : Index{4096} * space.concurrency();
  while (slab.cells() > most_cells) {
    Index& across = slab.height >= slab.width ? slab.height : slab.width;
    Index& longest = slab.zdim > 8 * across ? slab.zdim : across;
    longest = divide_up(longest, 2);
  }
  return slab;
}

/// A matrix of zeros with a full row for each cell of `slab`.
Csr<double> full_rows(const ExecutionSpace& space, const Box& slab) {
  const Box columns = slab.grown();
  const Index rows = slab.cells();
  auto matrix = Csr<double>::with_room(rows, rows);
  matrix.column_count = static_cast<int>(columns.cells());
  Kokkos::parallel_for(
      "stencilcg::slab::indices", RangePolicy(space, 0, rows + 1), KOKKOS_LAMBDA(int row) {
        matrix.offsets(row) = full_row * row;
        if (row == rows) return;
        const Cell cell = slab.cell(row);
        for (int n = 0; n < full_row; ++n) {
          matrix.indices(full_row * row + n) = columns.number(entry_cell(cell, n));
          matrix.values(full_row * row + n) = 0;
        }
      });
  return matrix;
}

template <class Scalar>
void fill_values(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const Box& slab,
                 double* values) {
  const auto columns = a.columns();
  for_each_segment(
      space, "stencilcg::slab::values", slab & Box::whole(a.extents()),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        const auto stencil = stencil_cast<double>(columns(i, j).stencil);
        double* row = values + full_row * slab.number({i, j, k.begin});
        for (Index left = k.size(); left > 0; --left, row += full_row) {
          for (int n = 0; n < full_row; ++n) row[n] = entry_value(stencil, n);
        }
      });
}

}  // namespace

template <class Scalar>
SlabProduct<Scalar>::SlabProduct(const ExecutionSpace& space, const ColumnStencil<Scalar>& a)
    : a_(a),
      shape_(slab_shape(space, a.extents())),
      matrix_(full_rows(space, Box::whole(shape_))),
      x_(allocate_zeros<Vector<double>>(space, "stencilcg::slab::x", matrix_.column_count)),
      y_(allocate<Vector<double>>("stencilcg::slab::y", matrix_.row_count())) {}

template <class Scalar>
void SlabProduct<Scalar>::multiply(const ExecutionSpace& space, const Field<Scalar>& x,
                                   const Box& slab) const {
  if (slab.k.begin == 0) fill_values(space, a_, slab, matrix_.values.data());
  gather(space, x, (slab & Box::whole(a_.extents())).grown(), slab.grown(), x_);
  spmv(space, 1, matrix_, x_, 0, y_);
}

template class SlabProduct<float>;
template class SlabProduct<double>;

}  // namespace stencilcg
