#pragma once

// The pencil that one line of cells suggests for its axis.

#include <cmath>
#include <optional>

#include "stencilcg/operators/free_links.hpp"
#include "stencilcg/runtime/tables.hpp"
#include "stencilcg/separable/factors/pencil.hpp"

namespace stencilcg::separable {

/// Whether two values differ by at most `tolerance` of one. Of two signs, they never do.
STENCILCG_INLINE bool agree(double value, double other, double tolerance) {
  return std::fabs(value - other) <= tolerance * value;
}

/// For each cell of the whole grid's line `through` one, its link along the `axis`, its ground, and
/// in place of each mass the sum of its links along that other axis.
template <class Scalar>
std::vector<PencilRow> sample_line(const ExecutionSpace& space, const Grid& grid,
                                   const FreeLinks<Scalar>& links, const Cell& through, int axis) {
  const Extents& whole = grid.whole();
  const Index length = std::array{whole.height, whole.width, whole.zdim}.at(axis);
  const int forward = std::array{2, 1, 5}.at(axis);
  const Box own = Box::whole(grid.local());
  const Patch part = grid.part();
  const auto line = allocate<Table<PencilRow>>("stencilcg::separable::line", length);
  Kokkos::parallel_for(
      "stencilcg::separable::sample_line", RangePolicy(space, 0, length), KOKKOS_LAMBDA(Index n) {
        const Cell cell{(axis == 0 ? n : through.i) - part.i.begin,
                        (axis == 1 ? n : through.j) - part.j.begin, axis == 2 ? n : through.k};
        const Links<double> c = own.holds(cell) ? links(cell) : Links<double>{};
        line(n) = {in_slot(c, forward), c.centre, axis == 1 ? c.north + c.south : c.west + c.east,
                   axis == 2 ? c.north + c.south : c.bottom + c.top};
      });
  std::vector<PencilRow> rows = download(space, line);
  grid.ranks().reduce(Reduction::sum,
                      std::span(reinterpret_cast<double*>(rows.data()), 4 * length));
  return rows;
}

/// The pencil of such a line, if its links and masses are positive. The greatest multiple of M that
/// the grounds hold is left out. What lies within `tolerance` of even, mirrored or not laminated is
/// made exactly so.
std::optional<Pencil> pencil_of(std::vector<PencilRow> line, double tolerance);

}  // namespace stencilcg::separable
