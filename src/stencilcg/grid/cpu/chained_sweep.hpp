#pragma once

// A chained sweep on a CPU. Each thread updates its block and measures what it can straight away.
// The rim, which needs other threads' results, follows in a second, short pass.

#include <array>

#include "stencilcg/grid/cpu/prefetch.hpp"
#include "stencilcg/grid/cpu/spin_barrier.hpp"
#include "stencilcg/grid/cpu/sweep.hpp"
#include "stencilcg/grid/stages.hpp"
#include "stencilcg/grid/steering.hpp"

namespace stencilcg::detail {

/// Updates `block` and measures its `core`, which trails by one row and one column so that its
/// neighbours are ready.
template <int Lanes, class Kernel>
auto update_block(const Layout& layout, const Patch& block, const Patch& core, Index whole_cells,
                  const Kernel& kernel) {
  const Prefetch wanted = prefetch_for(block.columns() * layout.extents.zdim, whole_cells);
  PrefetchingStage<UpdateStage<Kernel>> update{{kernel}};
  PrefetchingStage<MeasureStage<Kernel>> measure{{kernel}};
  Sums<Kernel::sum_count, Lanes> sums;
  const Patch both{{block.i.begin, block.i.end + 1}, {block.j.begin, block.j.end + 1}};
  for_each_run<typename Kernel::Real>(layout, both, [&](const Run& run) {
    // Fetching past the block would take lines from the thread that is writing them.
    const Prefetch prefetch = run.next_i < block.i.end ? wanted : Prefetch::never;
    if (run.i < block.i.end) {
      const Run updated{run.i, run.j_begin, std::min(run.j_end, block.j.end), run.next_i,
                        run.next_j};
      visit_and_prefetch<Lanes>(layout, updated, prefetch == Prefetch::always, update, sums);
    }
    if (run.i <= core.i.begin || run.i > core.i.end) return;
    const Run measured{run.i - 1, std::max(run.j_begin - 1, core.j.begin),
                       std::min(run.j_end - 1, core.j.end), run.next_i, run.next_j};
    visit_and_prefetch<Lanes>(layout, measured, prefetch != Prefetch::never, measure, sums);
  });
  return sums.totals();
}

/// Calls `function(i, j_begin, j_end)` for runs that cover the columns of `block` outside its
/// `core`.
template <class Function>
void for_each_rim_run(const Patch& block, const Patch& core, const Function& function) {
  for (Index i = block.i.begin; i < block.i.end; ++i) {
    if (i < core.i.begin || i >= core.i.end || core.empty()) {
      function(i, block.j.begin, block.j.end);
    } else if (core.j.size() < block.j.size()) {
      function(i, block.j.begin, core.j.begin);
      function(i, core.j.end, block.j.end);
    }
  }
}

template <int Lanes, class Kernel>
auto measure_rim(const Layout& layout, const Patch& block, const Patch& core,
                 const Kernel& kernel) {
  const MeasureStage<Kernel> measure{kernel};
  Sums<Kernel::sum_count, Lanes> sums;
  for_each_rim_run(block, core, [&](Index i, Index j_begin, Index j_end) {
    visit_run<Lanes>(layout, i, j_begin, j_end, measure, sums);
  });
  return sums.totals();
}

/// Takes the rim's cache lines from the cores that have read them. Stores would wait for each in
/// turn.
template <class Scalar>
void claim_rim(const Layout& layout, const Patch& block, const Patch& core, Scalar* field) {
  for_each_rim_run(block, core, [&](Index i, Index j_begin, Index j_end) {
    constexpr Index line = cache_line_bytes / sizeof(Scalar);
    const Index end = layout.offset(i, j_end, 0);
    for (Index n = layout.offset(i, j_begin, 0); n < end; n += line) prefetch_pack<true>(field + n);
  });
}

/// Kokkos' limit on a CPU.
inline constexpr Index max_team_size = 64;

/// Runs all the sweeps in one team, whose barriers cost less than starting a kernel for each pass.
template <int Lanes, class State, class KernelsOf>
void run_in_one_team(const ExecutionSpace& space, const char* label, const Layout& layout,
                     const Blocks& blocks, State& state, Index count, const KernelsOf& kernels_of) {
  struct alignas(cache_line_bytes) Partial : Totals<cache_line_bytes / sizeof(double)> {};
  std::array<Partial, max_team_size> partials;
  const auto threads = static_cast<int>(blocks.count());
  SpinBarrier barrier(threads);
  const Kokkos::TeamPolicy<ExecutionSpace> one_team(space, 1, threads);
  Kokkos::parallel_for(label, one_team, [&](const Team& team) {
    const Patch block = blocks[team.team_rank()];
    const Patch core = block.core(Patch::whole(layout.extents));
    for_each_begun(state, count, kernels_of, [&](const auto& kernel) {
      claim_rim(layout, block, core, kernel.target);
      auto totals = update_block<Lanes>(layout, block, core, layout.extents.cells(), kernel);
      barrier.arrive_and_wait([] {});
      totals += measure_rim<Lanes>(layout, block, core, kernel);
      static_assert(sizeof totals <= sizeof(Partial));
      std::ranges::copy(totals.values, partials[team.team_rank()].values);
      barrier.arrive_and_wait([&] {
        decltype(totals) sum;
        for (int thread = 0; thread < threads; ++thread) sum += partials[thread];
        kernel.finish(state, sum);
      });
    });
  });
}

/// Updates and measures `patch` with a kernel that has begun. Around it, the target is up to date.
template <int Lanes, class State, class Kernel>
auto update_and_measure(const ExecutionSpace& space, const char* label, const Layout& layout,
                        const Patch& patch, Index whole_cells, Steering<State>& /*steering*/,
                        const Kernel& kernel) {
  const Blocks blocks(space, patch, layout.extents.zdim);
  auto totals = blocks.reduce<Kernel::sum_count>(space, label, [&](const Patch& block) {
    return update_block<Lanes>(layout, block, block.core(patch), whole_cells, kernel);
  });
  if (blocks.count() == 1) return totals;
  totals += blocks.reduce<Kernel::sum_count>(space, label, [&](const Patch& block) {
    return measure_rim<Lanes>(layout, block, block.core(patch), kernel);
  });
  return totals;
}

template <int Lanes, class State, class KernelsOf>
void run_chained_sweeps(const ExecutionSpace& space, const char* label, const Layout& layout,
                        Steering<State>& steering, Index count, const KernelsOf& kernels_of) {
  State& state = steering.state();
  const Patch all = Patch::whole(layout.extents);
  const Index cells = layout.extents.cells();
  const Blocks blocks(space, all, layout.extents.zdim);
  if (cells <= max_cached_cells && blocks.count() <= max_team_size) {
    return run_in_one_team<Lanes>(space, label, layout, blocks, state, count, kernels_of);
  }
  for_each_begun(state, count, kernels_of, [&](const auto& kernel) {
    kernel.finish(state,
                  update_and_measure<Lanes>(space, label, layout, all, cells, steering, kernel));
  });
}

}  // namespace stencilcg::detail
