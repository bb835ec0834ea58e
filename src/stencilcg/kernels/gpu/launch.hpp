#pragma once

// Kernels on a GPU: a thread holds one pack of one column and marches along i.

#include <algorithm>
#include <limits>
#include <span>

#include "stencilcg/kernels/gpu/waves.hpp"
#include "stencilcg/kernels/site.hpp"
#include "stencilcg/kernels/sums.hpp"
#include "stencilcg/patch.hpp"

namespace stencilcg::detail {

inline Index multiprocessors(const ExecutionSpace& space) {
  constexpr int threads_each = 2048;
  return divide_up(space.concurrency(), threads_each);
}

/// The rows that a team marches: `most`, or fewer where the teams would leave the GPU part idle.
inline int rows_per_team(Index height, Index teams_per_row, Index resident_teams, Index most) {
  const Index marches =
      std::max(divide_up(height, most), std::min(height, resident_teams / teams_per_row));
  return static_cast<int>(divide_up(height, marches));
}

/// A patch, and how its teams lie on it.
struct Strip {
  int i_begin = 0, i_end = 0, j_begin = 0, j_end = 0;
  int rows = 1;
  int teams_per_row = 1;
  int first_team = std::numeric_limits<int>::max();
};

template <int Lanes, class Kernel>
struct MarchingKernel {
  static constexpr int team_size = 256;
  /// Told to aim for no more, nvcc has the registers to issue all loads of a row together.
  static constexpr int teams_per_multiprocessor = Kernel::varies_along_k ? 2 : 4;
  static constexpr int max_strips = 4;
  using value_type = Totals<Kernel::sum_count>;

  Layout layout;
  Kernel kernel;
  int packs = static_cast<int>(divide_up(layout.extents.zdim, Lanes));
  Strip strips[max_strips] = {};

  KOKKOS_FUNCTION void operator()(const Team& team, value_type& totals) const {
    Strip strip = strips[0];
    for (int n = 1; n < max_strips; ++n) {
      if (team.league_rank() >= strips[n].first_team) strip = strips[n];
    }
    const int number = team.league_rank() - strip.first_team;
    const Index in_row = Index{number % strip.teams_per_row} * team_size + team.team_rank();
    const Index across = in_row / packs;
    const Index j = strip.j_begin + across;
    if (j >= strip.j_end) return;
    Index i = strip.i_begin + Index{number / strip.teams_per_row} * strip.rows;
    const Index i_end = i + strip.rows < strip.i_end ? i + strip.rows : strip.i_end;
    Site<typename Kernel::Real, Lanes> site(layout, i, j,
                                            static_cast<int>(in_row - across * packs) * Lanes);
    Sums<Kernel::sum_count, Lanes> sums;
    for (; i < i_end; ++i, site.offset += layout.row_stride) {
      kernel(site, kernel.template column<Lanes>(layout.column_number(i, j)), sums);
    }
    totals += sums.totals();
  }
};

/// Runs a kernel that has no sums as a parallel_for.
template <class Marching>
struct WithoutTotals {
  Marching marching;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Totals<0> none;
    marching(team, none);
  }
};

template <int Lanes, class Kernel>
auto run_kernel(const ExecutionSpace& space, const char* label, const Layout& layout,
                std::span<const Patch> patches, const Kernel& kernel) {
  using Marching = MarchingKernel<Lanes, Kernel>;
  Marching marching{layout, kernel};
  Strip* strip = marching.strips;
  const Index resident = multiprocessors(space) * Marching::teams_per_multiprocessor;
  // A reduction takes a team as long as so many rows.
  constexpr Index reduction_rows = 6;
  int league = 0;
  for (const auto& [i, j] : patches) {
    if (i.size() == 0 || j.size() == 0) continue;
    const auto across = static_cast<int>(divide_up(j.size() * marching.packs, Marching::team_size));
    const int rows = Kernel::sum_count > 0
                         ? Waves::fastest(i.size(), across, resident, reduction_rows).rows
                         : rows_per_team(i.size(), across, resident, 4);
    *strip++ = {static_cast<int>(i.begin),
                static_cast<int>(i.end),
                static_cast<int>(j.begin),
                static_cast<int>(j.end),
                rows,
                across,
                league};
    league += static_cast<int>(divide_up(i.size(), rows)) * across;
  }
  Totals<Kernel::sum_count> totals;
  if (league == 0) return totals;
  using Bounds = Kokkos::LaunchBounds<Marching::team_size, Marching::teams_per_multiprocessor>;
  const auto teams =
      lightweight(Kokkos::TeamPolicy<ExecutionSpace, Bounds>(space, league, Marching::team_size));
  if constexpr (Kernel::sum_count == 0) {
    Kokkos::parallel_for(label, teams, WithoutTotals<Marching>{marching});
  } else {
    Kokkos::parallel_reduce(label, teams, marching, totals);
  }
  return totals;
}

}  // namespace stencilcg::detail
