#pragma once

// Sweeps on a GPU: a thread holds one pack of one column and marches along i.

#include <algorithm>

#include "stencilcg/grid/site.hpp"
#include "stencilcg/grid/sums.hpp"

namespace stencilcg::detail {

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

}  // namespace stencilcg::detail
