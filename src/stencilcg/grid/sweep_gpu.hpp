#pragma once

// Sweeps on a GPU: a thread holds one pack of one column and marches along i.

#include <algorithm>

#include "stencilcg/grid/site.hpp"
#include "stencilcg/grid/sums.hpp"

#ifndef XT
#define XT 512
#define XB 2
#endif

namespace stencilcg::detail {

using Team = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

/// The rows that a team marches: `most`, or fewer where the teams would leave the GPU part idle.
inline int rows_per_team(Index height, Index teams_per_row, Index resident_teams, Index most) {
  const Index marches =
      std::max(divide_up(height, most), std::min(height, resident_teams / teams_per_row));
  return static_cast<int>(divide_up(height, marches));
}

template <int Lanes, class Kernel>
struct MarchingSweep {
  static constexpr int team_size = 256;
  using value_type = Totals<Kernel::sum_count>;

  Layout layout;
  Kernel kernel;
  int packs = static_cast<int>(divide_up(layout.extents.zdim, Lanes));
  int teams_per_row = static_cast<int>(divide_up(layout.extents.width * packs, team_size));
  int rows = 1;

  KOKKOS_FUNCTION void operator()(const Team& team, value_type& totals) const {
    const Index in_row = Index{team.league_rank() % teams_per_row} * team_size + team.team_rank();
    const Index j = in_row / packs;
    if (j >= layout.extents.width) return;
    Index i = Index{team.league_rank() / teams_per_row} * rows;
    const Index i_end = i + rows < layout.extents.height ? i + rows : layout.extents.height;
    Site<typename Kernel::Real, Lanes> site(layout, i, j,
                                            static_cast<int>(in_row - j * packs) * Lanes);
    Sums<Kernel::sum_count, Lanes> sums;
    for (; i < i_end; ++i, site.offset += layout.row_stride) {
      kernel(site, kernel.column(i * layout.extents.width + j), sums);
    }
    totals += sums.totals();
  }
};

/// Runs a sweep that has no sums as a parallel_for.
template <class Sweep>
struct WithoutTotals {
  Sweep sweep;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Totals<0> none;
    sweep(team, none);
  }
};

template <int Lanes, class Kernel>
auto run_sweep(const ExecutionSpace& space, const char* label, const Layout& layout,
               const Kernel& kernel) {
  using Sweep = MarchingSweep<Lanes, Kernel>;
  Sweep sweep{layout, kernel};
  const Index height = layout.extents.height;
  sweep.rows = rows_per_team(height, sweep.teams_per_row, space.concurrency() / Sweep::team_size,
                             Kernel::sum_count > 0 ? 32 : 8);
  const Kokkos::TeamPolicy<ExecutionSpace> teams(
      space, static_cast<int>(divide_up(height, sweep.rows) * sweep.teams_per_row),
      Sweep::team_size);
  Totals<Kernel::sum_count> totals;
  if constexpr (Kernel::sum_count > 0) {
    Kokkos::parallel_reduce(label, teams, sweep, totals);
  } else {
    Kokkos::parallel_for(label, teams, WithoutTotals<Sweep>{sweep});
  }
  return totals;
}

/// How a row is cut into tiles of one thread a pack. A tile owns `columns` by `packs`, and has a
/// margin of one column, and of one pack if it does not span the column, that it computes again.
struct Tiling {
  int columns, packs, pack_margin, along_j, along_k;

  [[nodiscard]] Index count() const { return Index{along_j} * along_k; }

  /// The tiling with the fewest tiles.
  static Tiling best(Index width, Index column_packs, int team_size) {
    const auto with = [&](Index packs) {
      const int margin = packs < column_packs ? 1 : 0;
      const Index along_j = divide_up(width, team_size / (packs + 2 * margin) - 2);
      return Tiling{static_cast<int>(divide_up(width, along_j)), static_cast<int>(packs), margin,
                    static_cast<int>(along_j), static_cast<int>(divide_up(column_packs, packs))};
    };
    if (getenv("TK")) return with(std::min<Index>(column_packs, atoi(getenv("TK"))));
    Tiling best = with(std::min<Index>(column_packs, team_size / 4));
    // Even counts keep a tile's stores on whole 32-byte sectors.
    for (Index packs = std::min<Index>(column_packs, team_size / 4) / 2 * 2; packs >= 16;
         packs -= 2) {
      if (with(packs).count() < best.count()) best = with(packs);
    }
    return best;
  }
};

template <int Lanes, class Kernel>
struct ChainedSweep {
  static constexpr int team_size = XT;
  static constexpr int teams_per_multiprocessor = XB;
  using Real = typename Kernel::Real;
  using Values = Pack<Real, Lanes>;
  using value_type = Totals<Kernel::sum_count>;

  /// Two rows of the target: one being written while the one before is read.
  static constexpr std::size_t scratch_bytes = (2 * team_size + 1) * sizeof(Values);

  Layout layout;
  Kernel prototype;
  Tiling tiling;
  int rows;

  KOKKOS_FUNCTION void operator()(const Team& team, value_type& totals) const {
    Kernel kernel = prototype;
    if (!kernel.begin()) return;
    const int height = static_cast<int>(layout.extents.height);
    const int tile_packs = tiling.packs + 2 * tiling.pack_margin;
    const int tile_j = team.team_rank() / tile_packs - 1;
    const int tile_k = team.team_rank() % tile_packs - tiling.pack_margin;
    const int tile = team.league_rank() / tiling.along_k;
    const int j = tile % tiling.along_j * tiling.columns + tile_j;
    const int k = (team.league_rank() % tiling.along_k * tiling.packs + tile_k) * Lanes;
    const int i_begin = tile / tiling.along_j * rows;
    const int i_end = rows < height - i_begin ? i_begin + rows : height;
    const bool inside = tile_j <= tiling.columns && j >= 0 && j < layout.extents.width && k >= 0 &&
                        k < layout.extents.zdim;
    const bool owned =
        inside && tile_j >= 0 && tile_j < tiling.columns && tile_k >= 0 && tile_k < tiling.packs;

    auto* const scratch = static_cast<Real*>(
        team.team_shmem().get_shmem_aligned(2 * team_size * sizeof(Values), sizeof(Values)));
    int i = i_begin > 0 ? i_begin - 1 : 0;
    Site<Real, Lanes> site(layout, i, j, k);
    Site<Real, Lanes> in_scratch = site;
    in_scratch.offset = 0;
    in_scratch.column_stride = tile_packs * Lanes;
    int slot = team.team_rank();
    Index column = i * layout.extents.width + j;

    Sums<Kernel::sum_count, Lanes> sums;
    Values north{};
    Values centre{};
    Values new_north{};
    Values new_centre{};
    if (inside) {
      north = site.load(kernel.source - layout.row_stride);
      centre = site.load(kernel.source);
    }
    for (; i <= i_end; ++i) {
      Values new_south{};
      if (inside && i < height) {
        const Values south = site.load(kernel.source + layout.row_stride);
        const bool owned_here = owned && i >= i_begin && i < i_end;
        new_south =
            kernel.update(site, kernel.column(column),
                          site.around(kernel.source, north, centre, south), owned_here, sums);
        if (owned_here) site.store(kernel.target, new_south);
        north = centre;
        centre = south;
      }
      if (owned && i > i_begin) {
        kernel.measure(in_scratch, kernel.column(column - layout.extents.width),
                       in_scratch.around(scratch + slot * Lanes, new_north, new_centre, new_south),
                       sums);
      }
      slot += slot < team_size ? team_size : -team_size;
      in_scratch.store(scratch + slot * Lanes, new_south);
      team.team_barrier();
      new_north = new_centre;
      new_centre = new_south;
      site.offset += layout.row_stride;
      column += layout.extents.width;
    }
    totals += sums.totals();
  }

  KOKKOS_FUNCTION void final(value_type& totals) const {
    Kernel kernel = prototype;
    if (kernel.begin()) kernel.finish(totals);
  }
};

template <int Lanes, class Kernel>
void run_chained_sweep(const ExecutionSpace& space, const char* label, const Layout& layout,
                       const Kernel& kernel) {
  using Sweep = ChainedSweep<Lanes, Kernel>;
  using Bounds = Kokkos::LaunchBounds<Sweep::team_size, Sweep::teams_per_multiprocessor>;
  const auto& [height, width, zdim] = layout.extents;
  const Tiling tiling = Tiling::best(width, divide_up(zdim, Lanes), Sweep::team_size);
  const Index resident_teams = space.concurrency() / 2048 * Sweep::teams_per_multiprocessor;
  const int rows = rows_per_team(height, tiling.count(), resident_teams,
                                 getenv("ROWS") ? atoi(getenv("ROWS")) : 32);
  Kokkos::TeamPolicy<ExecutionSpace, Bounds> teams(
      space, static_cast<int>(divide_up(height, rows) * tiling.count()), Sweep::team_size);
  Kokkos::parallel_reduce(
      label, teams.set_scratch_size(0, Kokkos::PerTeam(Sweep::scratch_bytes)),
      Sweep{layout, kernel, tiling, rows},
      Kokkos::View<typename Sweep::value_type, MemorySpace, Kokkos::MemoryUnmanaged>(
          kernel.totals));
}

}  // namespace stencilcg::detail
