#include "stencilcg/validation/reference_matrix.hpp"

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/sparse/kokkos_kernels/algebra.hpp"

namespace stencilcg {

template <class Value>
ReferenceMatrix<Value>::ReferenceMatrix(const ExecutionSpace& space, const Grid& grid,
                                        const Csr<Value>& rows)
    : grid_(grid),
      rows_(rows),
      extended_(allocate_zeros<Vector<Value>>(space, "stencilcg::reference::extended",
                                              grid.ranks().alone() ? 0 : rows.column_count)) {}

template <class Value>
double ReferenceMatrix<Value>::bytes(const Extents& extents) {
  return Csr<Value>::bytes(extents.cells(), extents.cells()) + Field<Value>::bytes(extents);
}

template <class Value>
ReferenceMatrix<Value> ReferenceMatrix<Value>::with_values(const Vector<Value>& values) const {
  ReferenceMatrix other = *this;
  other.rows_.values = values;
  return other;
}

template <class Value>
Vector<Value> ReferenceMatrix<Value>::with_ghosts(const ExecutionSpace& space,
                                                  const Vector<Value>& x) const {
  if (grid_.ranks().alone()) return x;
  const Box own = Box::whole(grid_.local());
  const Box reach = Box::reach(grid_);
  const Vector<Value> extended = extended_;
  for_each_segment(
      space, "stencilcg::reference::extend", own, KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        const Value* const from = &x(own.number({i, j, k.begin}));
        Value* const to = &extended(reach.number({i, j, k.begin}));
        for (Index n = 0; n < k.size(); ++n) to[n] = from[n];
      });
  exchange_ghosts(space, grid_, reach, extended.data());
  return extended;
}

template <class Value>
void ReferenceMatrix<Value>::apply(const ExecutionSpace& space, const Vector<Value>& x,
                                   const Vector<Value>& y) const {
  spmv(space, 1, rows_, with_ghosts(space, x), 0, y);
}

template <class Value>
void ReferenceMatrix<Value>::subtract_product(const ExecutionSpace& space, const Vector<Value>& x,
                                              const Vector<Value>& y) const {
  spmv(space, -1, rows_, with_ghosts(space, x), 1, y);
}

template class ReferenceMatrix<float>;
template class ReferenceMatrix<double>;

}  // namespace stencilcg
