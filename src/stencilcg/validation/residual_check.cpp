#include <algorithm>
#include <cmath>
#include <limits>

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/sparse/algebra.hpp"
#include "stencilcg/validation/validation.hpp"

namespace stencilcg {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// A slab takes about 110 bytes a cell. It stays in the caches of a CPU's cores, and is long enough
/// to hide a GPU's launches. Near-cubes have the fewest neighbours; k is longer, being contiguous.
Extents slab_extents(const ExecutionSpace& space, Extents slab) {
  const Index most_cells = on_gpu ? 1 << 20 : Index{4096} * space.concurrency();
  while (slab.cells() > most_cells) {
    Index& across = slab.height >= slab.width ? slab.height : slab.width;
    Index& longest = slab.zdim > 8 * across ? slab.zdim : across;
    longest = divide_up(longest, 2);
  }
  return slab;
}

template <class Function>
void for_each_slab(const Extents& grid, const Extents& slab, const Function& function) {
  for (Index i = 0; i < grid.height; i += slab.height) {
    for (Index j = 0; j < grid.width; j += slab.width) {
      for (Index k = 0; k < grid.zdim; k += slab.zdim) {
        function(Box{{i, std::min(i + slab.height, grid.height)},
                     {j, std::min(j + slab.width, grid.width)},
                     {k, std::min(k + slab.zdim, grid.zdim)}});
      }
    }
  }
}

/// Writes to `room`, for each cell of `box`, one rounding error of the terms that x adds to A x.
template <class Scalar>
Vector<double> product_rounding(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                                const Field<Scalar>& x, const Box& box,
                                const Vector<double>& room) {
  const auto columns = a.columns();
  const auto cells = x.cells();
  for_each_segment(
      space, "stencilcg::product_rounding", box, KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        const auto c = stencil_cast<double>(columns(i, j).stencil);
        const double slots[] = {c.west, c.east, c.south, c.north, c.bottom, c.top, c.centre};
        double weight = 0;
        for (const double slot : slots) weight += epsilon * std::fabs(slot);
        const Scalar* const from = &cells(i, j, k.begin);
        double* const to = &room(box.number(i, j, k.begin));
        for (Index n = 0; n < k.size(); ++n) to[n] = weight * from[n];
      });
  return head(room, box.cells());
}

}  // namespace

template <class Scalar>
Check validate_residual(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                        const Field<Scalar>& b, const Field<Scalar>& x, const SolveResult& result,
                        double rtol) {
  const ProfilingRegion region("stencilcg::validate_residual");
  const Extents grid = a.extents();
  require_same(grid, b.extents(), "b");
  require_same(grid, x.extents(), "x");
  const Extents slab = slab_extents(space, grid);
  const Extents reach{std::min(slab.height + 2, grid.height), std::min(slab.width + 2, grid.width),
                      std::min(slab.zdim + 2, grid.zdim)};
  const auto matrix_room = Csr<double>::with_room(static_cast<int>(slab.cells()));
  const auto x_room = allocate<Vector<double>>("stencilcg::slab::x", reach.cells());
  const auto r_room = allocate<Vector<double>>("stencilcg::slab::r", slab.cells());

  double rounding = 0;
  double rhs_norm = 0;
  double residual_norm = 0;
  for_each_slab(grid, slab, [&](const Box& box) {
    rounding = std::hypot(rounding, norm(space, product_rounding(space, a, x, box, r_room)));
    const auto r = gather(space, b, box, r_room);
    rhs_norm = std::hypot(rhs_norm, norm(space, r));
    spmv(space, -1, assemble(space, a, box, matrix_room), gather(space, x, box.reach(grid), x_room),
         1, r);
    residual_norm = std::hypot(residual_norm, norm(space, r));
  });

  const double claimed = result.status == Status::converged
                             ? std::min(result.relative_residual, rtol)
                             : result.relative_residual;
  const double found = relative(residual_norm, rhs_norm);
  // Both residuals round each of their eight terms, and both norms each step of a long sum.
  return at_most("residual", std::abs(found - claimed),
                 8 * (relative(rounding, rhs_norm) + epsilon) + 1e-6 * found);
}

template Check validate_residual(const ExecutionSpace&, const ColumnStencil<float>&,
                                 const Field<float>&, const Field<float>&, const SolveResult&,
                                 double);
template Check validate_residual(const ExecutionSpace&, const ColumnStencil<double>&,
                                 const Field<double>&, const Field<double>&, const SolveResult&,
                                 double);

}  // namespace stencilcg
