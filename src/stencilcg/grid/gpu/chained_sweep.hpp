#pragma once

// A chained sweep on a GPU, in one launch. Tiles overlap, so teams never wait for each other; the
// overlap is read from the second-level cache, and memory sees each field once.

#include "stencilcg/grid/gpu/march.hpp"
#include "stencilcg/grid/gpu/sweep.hpp"
#include "stencilcg/grid/stages.hpp"

namespace stencilcg::detail {

template <int Lanes, int Slots, class Kernel>
struct ChainedSweep {
  // 512 threads fill a multiprocessor's registers. A large grid gains from one large tile, and a
  // small one from two teams, of which one computes while the other waits.
  static constexpr int team_size = 256 * Slots;
  static constexpr int teams_per_multiprocessor = 512 / team_size;
  using Real = typename Kernel::Real;
  using value_type = Totals<Kernel::sum_count>;

  static constexpr int scratch_row = team_size * Slots * Lanes;
  static constexpr std::size_t scratch_bytes() { return 2 * scratch_row * sizeof(Real); }

  Layout layout;
  Kernel prototype;
  Tiling tiling;
  bool host_steers;  ///< whether the host calls begin() and finish()

  KOKKOS_FUNCTION void operator()(const Team& team, value_type& totals) const {
    Kernel kernel = prototype;
    const bool running = host_steers || kernel.begin();
    March<Lanes, Slots, Kernel> march(layout, tiling, team.league_rank(), team.team_rank());
    march.start(kernel);
    if (!running) return;

    auto* newer =
        static_cast<Real*>(team.team_shmem().get_shmem_aligned(scratch_bytes(), max_pack_bytes));
    Sums<Kernel::sum_count, Lanes> sums(totals);
    for (int to_older = scratch_row; !march.done(); to_older = -to_older) {
      march.step(kernel, newer, newer + to_older, sums);
      team.team_barrier();
      newer += to_older;
    }
    totals = sums.totals();
  }

  KOKKOS_FUNCTION void final(value_type& totals) const {
    Kernel kernel = prototype;
    if (!host_steers && kernel.begin()) kernel.finish(totals);
  }
};

template <int Lanes, int Slots, class Kernel>
void launch_chained_sweep(const ExecutionSpace& space, const char* label, const Layout& layout,
                          const Patch& patch, bool host_steers, const Kernel& kernel) {
  using Sweep = ChainedSweep<Lanes, Slots, Kernel>;
  using Bounds = Kokkos::LaunchBounds<Sweep::team_size, Sweep::teams_per_multiprocessor>;
  using Result = Kokkos::View<typename Sweep::value_type, MemorySpace, Kokkos::MemoryUnmanaged>;
  const auto tiling = Tiling::choose(patch, layout.extents.zdim, Lanes, Sweep::team_size, Slots,
                                     multiprocessors(space) * Sweep::teams_per_multiprocessor);
  Kokkos::TeamPolicy<ExecutionSpace, Bounds> teams(space, static_cast<int>(tiling.count()),
                                                   Sweep::team_size);
  teams.set_scratch_size(0, Kokkos::PerTeam(Sweep::scratch_bytes() + max_pack_bytes));
  Kokkos::parallel_reduce(label, teams, Sweep{layout, kernel, tiling, host_steers},
                          Result(kernel.totals));
}

template <int Lanes, class Kernel>
void run_chained_sweep(const ExecutionSpace& space, const char* label, const Layout& layout,
                       const Patch& patch, bool host_steers, const Kernel& kernel) {
  if constexpr (Lanes == max_lanes<typename Kernel::Real>) {
    // A second slot shares the first one's coefficients and doubles the loads in flight. A small
    // grid gains more from twice the threads.
    constexpr Index min_packs = 1 << 19;
    if (layout.extents.zdim > 3 * Lanes && layout.extents.cells() > min_packs * Lanes) {
      return launch_chained_sweep<Lanes, 2>(space, label, layout, patch, host_steers, kernel);
    }
  }
  launch_chained_sweep<Lanes, 1>(space, label, layout, patch, host_steers, kernel);
}

/// Updates and measures `patch` with a kernel that has begun. Tiles compute the margin around it.
template <int Lanes, class Kernel>
auto update_and_measure(const ExecutionSpace& space, const char* label, const Layout& layout,
                        const Patch& patch, Index /*whole_cells*/, const Kernel& kernel) {
  using StepTotals = Totals<Kernel::sum_count>;
  run_chained_sweep<Lanes>(space, label, layout, patch, true, kernel);
  StepTotals totals;
  Kokkos::deep_copy(space, Kokkos::View<StepTotals, Kokkos::HostSpace>(&totals),
                    Kokkos::View<StepTotals, MemorySpace>(kernel.totals));
  fence(space, label);
  return totals;
}

template <int Lanes, class KernelsOf>
void run_chained_sweeps(const ExecutionSpace& space, const char* label, const Layout& layout,
                        Index count, const KernelsOf& kernels_of) {
  for_each_kernel(count, kernels_of, [&](const auto& kernel) {
    run_chained_sweep<Lanes>(space, label, layout, Patch::whole(layout.extents), false, kernel);
    return true;
  });
}

}  // namespace stencilcg::detail
