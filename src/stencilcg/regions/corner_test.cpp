#include "stencilcg/regions/corner_test.hpp"

#include "stencilcg/grid/findings.hpp"
#include "stencilcg/regions/exits.hpp"

namespace stencilcg::regions {
namespace {

// The low eight bits of the Findings are for the corners for which some cell is a dead end.
constexpr unsigned all_corners = 0xFF;
constexpr unsigned some_ground = 0x100;
/// A dead end for the corner (0, 0, 0) other than that corner itself.
constexpr unsigned cut_off = 0x200;

/// The corners that a cell's exits lead toward. A step across a periodic face leads toward none.
STENCILCG_INLINE unsigned corners_ahead(Exits exits, const Cell& cell, const Box& whole) {
  const Exits within =
      exits & exits_where(cell.j > 0, cell.j + 1 < whole.j.end, cell.i + 1 < whole.i.end,
                          cell.i > 0, cell.k > 0, cell.k + 1 < whole.k.end);
  const unsigned toward[neighbour_count] = {0x33, 0xCC, 0xF0, 0x0F, 0x55, 0xAA};
  unsigned corners = 0;
  STENCILCG_UNROLL
  for (int slot = 0; slot < neighbour_count; ++slot)
    corners |= (within >> slot & 1U) * toward[slot];
  return corners;
}

}  // namespace

template <class Scalar>
Verdict corner_test(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  // The cells that are out are dead ends.
  if (a.fixed().any() && !a.fixed().linked()) return Verdict::unknown;
  const Grid& grid = a.grid();
  const Patch part = grid.part();
  const Box whole = Box::whole(grid.whole());
  // In the other forms, all layers between the ends have the same exits but for their fixed cells.
  const bool every_layer = a.coefficients().by_cell() != nullptr;
  const StencilOperator<Scalar> tested =
      every_layer ? a : StencilOperator<Scalar>(grid, a.coefficients(), {});
  const FreeLinks<Scalar> links(tested);
  const IsFixed fixed(tested);
  const auto test = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    const auto findings_at = [&](Index layer, Exits exits) {
      const Cell place{part.i.begin + i, part.j.begin + j, layer};
      const unsigned dead_ends = all_corners & ~corners_ahead(exits, place, whole);
      const unsigned stranded = place.i + place.j + place.k > 0 ? (dead_ends & 1U) * cut_off : 0;
      return (exits & to_ground) != 0 ? some_ground : dead_ends | stranded;
    };
    unsigned bits = 0;
    if (fixed.anywhere()) {
      for (Index n = k.begin; n < k.end; ++n) {
        bits |= findings_at(n, fixed({i, j, n}) ? to_ground : exits_of(links({i, j, n})));
      }
    } else {
      links.for_each(i, j, k, [&](const Cell& cell, const Links<double>& c) {
        bits |= findings_at(cell.k, exits_of(c));
      });
    }
    return Findings{bits};
  };
  const auto in_layers = [&](const Interval& layers) {
    const Box own = Box::whole(grid.local());
    return reduce_segments<Findings>(space, "stencilcg::regions::corners",
                                     own & Box{own.i, own.j, layers}, test);
  };
  Findings own = in_layers(every_layer ? whole.k : Interval{0, 2});
  if (!every_layer) own += in_layers({whole.k.end - 1, whole.k.end});
  const Findings found = over_ranks(grid.ranks(), own);
  if ((found.bits & all_corners) != all_corners) return Verdict::none_float;
  const bool together = !found.any(some_ground | cut_off) && !a.fixed().any();
  return together ? Verdict::all_float_together : Verdict::unknown;
}

template Verdict corner_test(const ExecutionSpace&, const StencilOperator<float>&);
template Verdict corner_test(const ExecutionSpace&, const StencilOperator<double>&);

}  // namespace stencilcg::regions
