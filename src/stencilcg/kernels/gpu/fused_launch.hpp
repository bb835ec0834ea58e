#pragma once

// A fused kernel on a GPU, in one launch. Tiles overlap, so teams never wait for each other; the
// overlap is read from the second-level cache, and memory sees each field once.
// One launch for many iterations would hang unless all its teams were resident.

#include <vector>

#include "stencilcg/kernels/gpu/deferred_reduction.hpp"
#include "stencilcg/kernels/gpu/launch.hpp"
#include "stencilcg/kernels/gpu/march.hpp"
#include "stencilcg/kernels/stages.hpp"

namespace stencilcg::detail {

template <int Lanes, int Slots, class Kernel>
struct FusedTile {
  static constexpr int team_size = Tiling::team_size_for(Slots);
  using Real = typename Kernel::Real;
  using State = typename Kernel::State;

  static constexpr int scratch_row = team_size * Slots * Lanes;
  static constexpr std::size_t rows_bytes() { return 2 * scratch_row * sizeof(Real); }

  Layout layout;
  Kernel prototype;
  Tiling tiling;
  int first_tile;
  DeferredReduction<typename Kernel::Before> reduction;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Kernel kernel = prototype;
    auto* newer =
        static_cast<Real*>(team.team_shmem().get_shmem_aligned(rows_bytes(), max_pack_bytes));
    const bool deferred = reduction.from != nullptr;
    const auto pending = deferred ? reduction.load(team) : decltype(reduction.load(team)){};
    March<Lanes, Slots, Kernel> march(layout, tiling, first_tile + team.league_rank(),
                                      team.team_rank());
    march.start(kernel);
    if (deferred) {
      const State& state = reduction.finish(team, pending);
      if (!state.running) return;
      kernel.begin(state);
    }

    Sums<Kernel::sum_count, Lanes> sums;
    for (int to_older = scratch_row; !march.done(); to_older = -to_older) {
      march.step(kernel, newer, newer + to_older, sums);
      team.team_barrier();
      newer += to_older;
    }
    StepTotals share = team_sum(team, sums.totals());
    if (team.team_rank() != 0) return;
    if (first_tile > 0) share += reduction.to->shares[team.league_rank()];
    reduction.to->shares[team.league_rank()] = share;
  }
};

/// Returns the number of shares. Only a very wide grid has more tiles, and takes several launches.
template <int Lanes, int Slots, class Kernel>
int launch_tiles(const ExecutionSpace& space, const char* label, const Layout& layout,
                 const Tiling& tiling, const DeferredReduction<typename Kernel::Before>& reduction,
                 const Kernel& kernel) {
  using Tile = FusedTile<Lanes, Slots, Kernel>;
  using State = typename Kernel::State;
  using Bounds =
      Kokkos::LaunchBounds<Tile::team_size,
                           Tiling::most_teams(Slots, Lanes * sizeof(typename Kernel::Real))>;
  constexpr int most = PendingSums<State>::max_shares;
  const auto tiles = static_cast<int>(tiling.count());
  for (Tile tile{layout, kernel, tiling, 0, reduction}; tile.first_tile < tiles;
       tile.first_tile += most) {
    Kokkos::TeamPolicy<ExecutionSpace, Bounds> teams(space, std::min(tiles - tile.first_tile, most),
                                                     Tile::team_size);
    teams.set_scratch_size(0, Kokkos::PerTeam(Tile::rows_bytes() + max_pack_bytes + sizeof(State)));
    Kokkos::parallel_for(label, teams, tile);
    if (reduction.from != nullptr) tile.reduction = {reduction.to, 0, reduction.to};
  }
  return std::min(tiles, most);
}

template <int Lanes, class Kernel>
int run_fused_kernel(const ExecutionSpace& space, const char* label, const Layout& layout,
                     const Tiling& tiling,
                     const DeferredReduction<typename Kernel::Before>& reduction,
                     const Kernel& kernel) {
  if constexpr (Lanes == max_lanes<typename Kernel::Real> && !Kernel::varies_along_k) {
    if (tiling.slots == 2) {
      return launch_tiles<Lanes, 2>(space, label, layout, tiling, reduction, kernel);
    }
  }
  return launch_tiles<Lanes, 1>(space, label, layout, tiling, reduction, kernel);
}

template <int Lanes, class Kernel>
Tiling tiling_of(const ExecutionSpace& space, const Layout& layout, const Patch& patch) {
  using Real = typename Kernel::Real;
  // A second slot shares the first one's coefficients and doubles the loads in flight. A small
  // grid gains more from twice the threads.
  constexpr Index min_packs = 1 << 19;
  const Extents& grid = layout.extents;
  const bool large = Lanes == max_lanes<Real> && !Kernel::varies_along_k && grid.zdim > 3 * Lanes &&
                     grid.cells() > min_packs * Lanes;
  const int slots = large ? 2 : 1;
  // Further teams hide the wait for memory. In cache they gain less than their margins cost.
  constexpr Index cached_field_bytes = 4 << 20;
  const int most = Tiling::most_teams(slots, Lanes * sizeof(Real));
  const int teams =
      grid.cells() * Index{sizeof(Real)} > cached_field_bytes ? most : std::min(most, 2);
  return Tiling::choose(patch, grid.zdim, Lanes, slots, teams * multiprocessors(space));
}

/// Updates and measures `patch` with a kernel that has begun. Tiles compute the margin around it.
template <int Lanes, class State, class Kernel>
auto update_and_measure(const ExecutionSpace& space, const char* label, const Layout& layout,
                        const Patch& patch, Index /*whole_cells*/, DeviceScalars<State>& scalars,
                        const Kernel& kernel) {
  PendingSums<State>* const pending = scalars.pending(0);
  const Tiling tiling = tiling_of<Lanes, Kernel>(space, layout, patch);
  const int teams =
      run_fused_kernel<Lanes>(space, label, layout, tiling, {nullptr, 0, pending}, kernel);
  std::vector<StepTotals> shares(teams);
  Kokkos::deep_copy(space, Kokkos::View<StepTotals*, Kokkos::HostSpace>(shares.data(), teams),
                    Kokkos::View<StepTotals*, MemorySpace>(pending->shares, teams));
  fence(space, label);
  Totals<Kernel::sum_count> totals;
  for (const StepTotals& share : shares) totals += share;
  return totals;
}

template <int Lanes, class State, class KernelsOf>
void run_fused_kernels(const ExecutionSpace& space, const char* label, const Layout& layout,
                       DeviceScalars<State>& scalars, Index count, const KernelsOf& kernels_of) {
  using Kernels = decltype(kernels_of(0));
  using Last = std::tuple_element_t<std::tuple_size_v<Kernels> - 1, Kernels>;
  const Tiling tiling = tiling_of<Lanes, Last>(space, layout, Patch::whole(layout.extents));
  Index done = 0;
  int teams = 0;
  for_each_kernel(count, kernels_of, [&](const auto& kernel) {
    teams =
        run_fused_kernel<Lanes>(space, label, layout, tiling,
                                {scalars.pending(done), teams, scalars.pending(done + 1)}, kernel);
    ++done;
    return true;
  });
  DeferredReduction<Last>{scalars.pending(done), teams, scalars.pending(0)}.launch(space);
}

}  // namespace stencilcg::detail
