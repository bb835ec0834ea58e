#include "stencilcg/operators/boundary.hpp"

namespace stencilcg {

template <class Scalar>
void move_boundary_to_rhs(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                          const BoundaryValues& faces, Field<Scalar>& b) {
  require_same(a.grid(), b.grid(), "b");
  if (faces == BoundaryValues{}) return;
  const Extents grid = a.grid().whole();
  const Patch part = a.grid().part();
  const auto columns = a.on_part();
  const auto cells = b.cells();
  Kokkos::parallel_for(
      "stencilcg::move_boundary_to_rhs", RangePolicy(space, 0, part.columns()),
      KOKKOS_LAMBDA(Index column) {
        const auto [i, j] = part.column(column);
        const auto stencil = stencil_cast<double>(columns(i, j).stencil);
        const bool on_side = i == 0 || j == 0 || i == grid.height - 1 || j == grid.width - 1;
        const Index step = on_side || grid.zdim == 1 ? 1 : grid.zdim - 1;
        for (Index k = 0; k < grid.zdim; k += step) {
          const Star<double> outside{j == 0 ? faces.west : 0,
                                     j == grid.width - 1 ? faces.east : 0,
                                     i == grid.height - 1 ? faces.south : 0,
                                     i == 0 ? faces.north : 0,
                                     k == 0 ? faces.bottom : 0,
                                     k == grid.zdim - 1 ? faces.top : 0,
                                     0};
          Scalar& cell = cells(i - part.i.begin, j - part.j.begin, k);
          cell = static_cast<Scalar>(cell - apply_stencil(stencil, outside));
        }
      });
}

template void move_boundary_to_rhs(const ExecutionSpace&, const ColumnStencil<float>&,
                                   const BoundaryValues&, Field<float>&);
template void move_boundary_to_rhs(const ExecutionSpace&, const ColumnStencil<double>&,
                                   const BoundaryValues&, Field<double>&);

}  // namespace stencilcg
