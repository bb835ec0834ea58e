#include "stencilcg/multigrid/finest.hpp"

#include <map>

#include "stencilcg/comm/exchange.hpp"
#include "stencilcg/grid/findings.hpp"
#include "stencilcg/multigrid/cells_of_nodes.hpp"
#include "stencilcg/sparse/index_limit.hpp"

namespace stencilcg::multigrid {
namespace {

/// Gives the words of an Enumeration of the free cells in a box.
struct FreeWord {
  FixedMask fixed;
  Layout layout;
  Box cells;

  KOKKOS_FUNCTION std::uint32_t operator()(int first) const {
    const auto length = static_cast<int>(layout.column_stride);
    const auto width = static_cast<int>(layout.extents.width + 2);
    const auto below = [first](Index offset) {
      const Index bit = offset - first;
      return bit <= 0 ? 0U : bit >= Enumeration::word_bits ? ~0U : (1U << bit) - 1;
    };
    std::uint32_t in_box = 0;
    for (int column = first / length; below(Index{column} * length) != ~0U; ++column) {
      if (!cells.holds({column / width - 1, column % width - 1, 0})) continue;
      in_box |= below(Index{column} * length + cells.k.end) & ~below(Index{column} * length);
    }
    return in_box & ~fixed.word(first);
  }
};

Index count_members(const ExecutionSpace& space, const FreeWord& word_from) {
  const auto total = reduce_nodes<Totals<1>>(
      space, "stencilcg::multigrid::count_free", Enumeration::words_for(word_from.layout.size()),
      KOKKOS_LAMBDA(int n) {
        return Totals<1>{{static_cast<double>(count_ones(word_from(n * Enumeration::word_bits)))}};
      });
  return static_cast<Index>(total[0]);
}

bool words_differ(const ExecutionSpace& space, const FreeWord& word_from,
                  const std::uint32_t* words) {
  const auto differences = reduce_nodes<Findings>(
      space, "stencilcg::multigrid::compare_free", Enumeration::words_for(word_from.layout.size()),
      KOKKOS_LAMBDA(int n) { return Findings{word_from(n * Enumeration::word_bits) ^ words[n]}; });
  return differences.bits != 0;
}

template <class Real>
void list_offsets(const ExecutionSpace& space, const FreeWord& own_word,
                  const CompactLattice<Real>& lattice) {
  for_each_node(
      space, "stencilcg::multigrid::unlinked", lattice.nodes, KOKKOS_LAMBDA(int n) {
        lattice.offsets[n] = -1;
        for (int side = 0; side < lattice.side_count; ++side) lattice.neighbours[side][n] = n;
      });
  for_each_node(
      space, "stencilcg::multigrid::offsets", Enumeration::words_for(lattice.layout.size()),
      KOKKOS_LAMBDA(int n) {
        const int first = n * Enumeration::word_bits;
        for_each_bit(own_word(first),
                     [&](int bit) { lattice.offsets[lattice.node(first + bit)] = first + bit; });
      });
}

/// `parts` arrays in a row, each of whole packs.
template <class Real>
Weight<Real>* zero_weights(const ExecutionSpace& space, Index size, Arena& arena, int parts = 1) {
  const Index length = size * Index{sizeof(Weight<Real>)} / Index{sizeof(Real)};
  Real* const values = arena.take<Real>(parts * length);
  for (int part = 0; part < parts; ++part) set_zero(space, values + part * length, length);
  return reinterpret_cast<Weight<Real>*>(values);
}

/// Links or grounds, with their remainders.
template <class Real>
Weight<Real>* zero_links(const ExecutionSpace& space, Index size, Arena& arena) {
  return zero_weights<Real>(space, size, arena, rounds_weights<Real> ? 2 : 1);
}

/// As many places lie after the `nodes` as before.
template <class Real>
FinestArrays<Real> zero_arrays(const ExecutionSpace& space, const Interval& nodes,
                               const Layout& layout, Arena& arena) {
  const Index size = nodes.end + nodes.begin;
  return {
      {nodes, size, zero_links<Real>(space, size, arena), zero_weights<Real>(space, size, arena)},
      layout};
}

template <class Real>
CompactLattice<Real> compact_lattice(const ExecutionSpace& space, const Grid& grid, FixedMask fixed,
                                     const Layout& layout, Arena& arena) {
  const Enumeration cells =
      enumerate(space, layout.size(), FreeWord{fixed, layout, Box::reach(grid)}, arena);
  const Interval nodes{node_alignment, node_alignment + round_up(cells.count, node_alignment)};
  const auto arrays = zero_arrays<Real>(space, nodes, layout, arena);
  const auto links = [&] { return zero_links<Real>(space, arrays.size, arena); };
  const auto list = [&] { return arena.take<int>(nodes.end); };
  const CompactLattice<Real> lattice{
      arrays, links(), {links(), links(), links(), links()}, {list(), list(), list(), list()},
      cells,  list()};
  list_offsets(space, {fixed, layout, Box::whole(grid.local())}, lattice);
  return lattice;
}

/// Lists the halo's cells by the `number` of each.
std::vector<Neighbour> neighbours_in(const Grid& grid,
                                     const std::function<Index(const Cell&)>& number) {
  const Patch& part = grid.part();
  const Index zdim = grid.whole().zdim;
  const auto add = [&](std::vector<int>& nodes, const Patch& patch, const Interval& levels) {
    for (Index n = 0; n < patch.columns(); ++n) {
      const auto [i, j] = patch.column(n);
      const Index bottom = number({i - part.i.begin, j - part.j.begin, 0});
      for (Index k = levels.begin; k < levels.end; ++k) {
        nodes.push_back(static_cast<int>(bottom + k));
      }
    }
  };
  std::map<int, Neighbour> by_rank;
  const auto of = [&](int rank) -> Neighbour& {
    return by_rank.try_emplace(rank, Neighbour{rank}).first->second;
  };
  const auto [sends, receives] = halo_deliveries(
      grid.ranks(), [&](int rank) { return grid.part(rank); }, grid.plane(), {}, grid.periodic());
  for (const auto& [rank, patch] : sends) add(of(rank).sent, patch, {0, zdim});
  for (const auto& [rank, patch] : receives) add(of(rank).ghosts, patch, {0, zdim});
  if (grid.periodic()[2]) {
    Neighbour& self = of(grid.ranks().rank());
    add(self.sent, part, {0, 1});
    add(self.ghosts, part, {zdim, zdim + 1});
    add(self.sent, part, {zdim - 1, zdim});
    add(self.ghosts, part, {-1, 0});
  }
  std::vector<Neighbour> neighbours;
  neighbours.reserve(by_rank.size());
  for (auto& [rank, neighbour] : by_rank) neighbours.push_back(std::move(neighbour));
  return neighbours;
}

/// Replaces offsets by nodes, and drops those that have none.
template <class Real>
void find_nodes(const ExecutionSpace& space, const CompactLattice<Real>& lattice,
                std::vector<int>& offsets) {
  const auto staging =
      allocate<Kokkos::View<int*, MemorySpace>>("stencilcg::multigrid", offsets.size());
  int* const list = upload(space, offsets, staging.data());
  for_each_node(
      space, "stencilcg::multigrid::halo_nodes", {0, std::ssize(offsets)}, KOKKOS_LAMBDA(int n) {
        list[n] = lattice.cells.holds(list[n]) ? lattice.node(list[n]) : -1;
      });
  offsets = download(space, list, std::ssize(offsets));
  std::erase(offsets, -1);
}

/// The lowest 21 bits, with two zeros after each.
STENCILCG_INLINE Place spread_bits(Index index) {
  Place bits = static_cast<Place>(index) & 0x1fffffU;
  bits = (bits | bits << 32U) & 0x1f00000000ffffU;
  bits = (bits | bits << 16U) & 0x1f0000ff0000ffU;
  bits = (bits | bits << 8U) & 0x100f00f00f00f00fU;
  bits = (bits | bits << 4U) & 0x10c30c30c30c30c3U;
  return (bits | bits << 2U) & 0x1249249249249249U;
}

template <class Matrix>
void store_places(const ExecutionSpace& space, const Patch& part, const Matrix& lattice,
                  Place* places) {
  visit_cells(
      space, "stencilcg::multigrid::places", lattice,
      KOKKOS_LAMBDA(Index n, const Cell& cell, Index /*offset*/) {
        places[n] = spread_bits(part.i.begin + cell.i) << 2U |
                    spread_bits(part.j.begin + cell.j) << 1U | spread_bits(cell.k);
      });
}

}  // namespace

LatticeShape::LatticeShape(const Extents& part, const Periodic& periodic, bool divided) {
  const Index ghost_cells = periodic[2] ? 1 : 0;
  // Ghost columns also keep long rows from being a power of two apart.
  const Index ghost_columns = divided || periodic[1] || part.width >= 64 ? 1 : 0;
  column_stride = part.zdim + 2 * ghost_cells;
  row_stride = (part.width + 2 * ghost_columns) * column_stride;
  nodes.begin = round_up(row_stride + 1, node_alignment);
  nodes.end = nodes.begin + round_up(part.height * row_stride, node_alignment);
  origin = nodes.begin + ghost_columns * column_stride + ghost_cells;
}

FreeCells::FreeCells(const ExecutionSpace& space, Grid grid, FixedMask fixed, const Layout& layout)
    : grid_(std::move(grid)),
      fixed_(fixed),
      layout_(layout),
      count_(static_cast<double>(grid_.whole().cells())),
      nodes_(LatticeShape(grid_).size()) {
  const bool any_fixed = fixed.words != nullptr;
  grid_.ranks().agree([&] {
    require_indexable("the multigrid", std::max(nodes_, any_fixed ? layout.size() : 0),
                      "cells and ghosts");
  });
  if (!any_fixed) return;
  const Index own = count_members(space, {fixed, layout, Box::whole(grid_.local())});
  const double cells = std::exchange(count_, grid_.ranks().sum(static_cast<double>(own)));
  compact_ = suit_compact(count_ / cells) && !grid_.periodic()[2];
  if (compact_) nodes_ = own;
}

template <class Real>
Level<Real> FreeCells::level(const ExecutionSpace& space, Arena& arena) const {
  if (!compact_) {
    const LatticeShape shape(grid_);
    const auto links = [&] { return zero_links<Real>(space, shape.size(), arena); };
    const Lattice<Real> lattice{zero_arrays<Real>(space, shape.nodes, layout_, arena), links(),
                                links(), links(), shape};
    auto neighbours = neighbours_in(grid_, [&](const Cell& cell) { return shape.node(cell); });
    return {lattice, {space, grid_.buffers(), std::move(neighbours), arena}, count_};
  }
  const auto lattice = compact_lattice<Real>(space, grid_, fixed_, layout_, arena);
  auto neighbours = neighbours_in(grid_, [&](const Cell& cell) { return layout_.offset(cell); });
  for (Neighbour& other : neighbours) {
    find_nodes(space, lattice, other.sent);
    find_nodes(space, lattice, other.ghosts);
  }
  return {lattice, {space, grid_.buffers(), std::move(neighbours), arena}, count_};
}

template <class Real>
bool FreeCells::fit(const ExecutionSpace& space, const Level<Real>& finest) const {
  const auto* const lattice = std::get_if<CompactLattice<Real>>(&finest.matrix);
  if (compact_ != (lattice != nullptr)) return false;
  return !compact_ || !grid_.ranks().any(words_differ(space, {fixed_, layout_, Box::reach(grid_)},
                                                      lattice->cells.words));
}

template <class Real>
Place* places_of(const ExecutionSpace& space, const Grid& grid, const Level<Real>& finest,
                 Arena& arena) {
  auto* const places = arena.take<Place>(finest.arrays().size);
  finest.with_lattice(
      [&](const auto& lattice) { store_places(space, grid.part(), lattice, places); });
  return places;
}

template Level<float> FreeCells::level(const ExecutionSpace&, Arena&) const;
template Level<double> FreeCells::level(const ExecutionSpace&, Arena&) const;
template bool FreeCells::fit(const ExecutionSpace&, const Level<float>&) const;
template bool FreeCells::fit(const ExecutionSpace&, const Level<double>&) const;
template Place* places_of(const ExecutionSpace&, const Grid&, const Level<float>&, Arena&);
template Place* places_of(const ExecutionSpace&, const Grid&, const Level<double>&, Arena&);

}  // namespace stencilcg::multigrid
