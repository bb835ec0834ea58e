#pragma once

// A chained sweep on a CPU. Each thread updates its block and measures what it can straight away.
// The rim, which needs other threads' results, follows in a second, short pass.

#include <array>

#include "stencilcg/grid/cpu/spin_barrier.hpp"
#include "stencilcg/grid/cpu/sweep.hpp"

namespace stencilcg::detail {

template <class Kernel>
struct UpdateStage : Kernel {
  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    site.store(this->target, this->update(site, column, site.around(this->source),
                                          this->fetch(site, true), true, sums));
  }
};

template <class Kernel>
struct MeasureStage : Kernel {
  // This stage runs from cache, so it keeps memory busy with the next update's inputs.
  Index cells_ahead = 0;
  Index columns_ahead = 0;

  [[nodiscard]] STENCILCG_INLINE auto column(Index number) const {
    prefetch_pack(this->columns + number + columns_ahead);
    return Kernel::column(number);
  }

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    prefetch_pack(this->source + site.offset + cells_ahead + site.row_stride);
    this->prefetch(site.offset + cells_ahead);
    this->measure(site, column, site.around(this->target), sums);
  }
};

/// Updates `block` and measures its `core`, which trails by one row and one column so that its
/// neighbours are ready.
template <int Lanes, class Kernel>
auto update_block(const Layout& layout, const Block& block, const Block& core,
                  const Kernel& kernel) {
  const UpdateStage<Kernel> update{kernel};
  MeasureStage<Kernel> measure{kernel};
  Sums<Kernel::sum_count, Lanes> sums;
  const Block both{block.i_begin, block.i_end + 1, block.j_begin, block.j_end + 1};
  for_each_run<typename Kernel::Real>(layout, both, [&](Index i, Index j_begin, Index j_end) {
    if (i < block.i_end) {
      visit_run<Lanes>(layout, i, j_begin, std::min(j_end, block.j_end), update, sums);
    }
    if (i > core.i_begin && i <= core.i_end) {
      measure.columns_ahead = layout.extents.width + 1 + j_end - j_begin;
      measure.cells_ahead = layout.row_stride + (1 + j_end - j_begin) * layout.column_stride;
      visit_run<Lanes>(layout, i - 1, std::max(j_begin - 1, core.j_begin),
                       std::min(j_end - 1, core.j_end), measure, sums);
    }
  });
  return sums.totals();
}

/// Measures the columns of `block` outside its `core`.
template <int Lanes, class Kernel>
auto measure_rim(const Layout& layout, const Block& block, const Block& core,
                 const Kernel& kernel) {
  const MeasureStage<Kernel> measure{kernel};
  Sums<Kernel::sum_count, Lanes> sums;
  for (Index i = block.i_begin; i < block.i_end; ++i) {
    if (i < core.i_begin || i >= core.i_end || core.j_begin >= core.j_end) {
      visit_run<Lanes>(layout, i, block.j_begin, block.j_end, measure, sums);
    } else if (core.j_end - core.j_begin < block.j_end - block.j_begin) {
      visit_run<Lanes>(layout, i, block.j_begin, core.j_begin, measure, sums);
      visit_run<Lanes>(layout, i, core.j_end, block.j_end, measure, sums);
    }
  }
  return sums.totals();
}

/// Kokkos' limit on a CPU.
inline constexpr Index max_team_size = 64;

/// Runs all the sweeps in one team, whose barriers cost less than starting a kernel for each pass.
template <int Lanes, class KernelOf>
void run_in_one_team(const ExecutionSpace& space, const char* label, const Layout& layout,
                     const Blocks& blocks, Index count, const KernelOf& kernel_of) {
  using StepTotals = Totals<decltype(kernel_of(0))::sum_count>;
  struct alignas(cache_line_bytes) Partial : StepTotals {};
  std::array<Partial, max_team_size> partials;
  const auto threads = static_cast<int>(blocks.count());
  SpinBarrier barrier(threads);
  const Kokkos::TeamPolicy<ExecutionSpace> one_team(space, 1, threads);
  Kokkos::parallel_for(label, one_team, [&](const Team& team) {
    const Block block = blocks[team.team_rank()];
    const Block core = blocks.core(block);
    for (Index n = 0; n < count; ++n) {
      auto kernel = kernel_of(n);
      if (!kernel.begin()) return;
      auto totals = update_block<Lanes>(layout, block, core, kernel);
      barrier.arrive_and_wait([] {});
      totals += measure_rim<Lanes>(layout, block, core, kernel);
      partials[team.team_rank()] = {totals};
      barrier.arrive_and_wait([&] {
        StepTotals sum;
        for (int thread = 0; thread < threads; ++thread) sum += partials[thread];
        kernel.finish(sum);
      });
    }
  });
}

template <int Lanes, class KernelOf>
void run_chained_sweeps(const ExecutionSpace& space, const char* label, const Layout& layout,
                        Index count, const KernelOf& kernel_of) {
  const Blocks blocks(space, layout.extents);
  constexpr Index max_team_cells = 1 << 20;
  if (layout.extents.cells() <= max_team_cells && blocks.count() <= max_team_size) {
    return run_in_one_team<Lanes>(space, label, layout, blocks, count, kernel_of);
  }
  for (Index n = 0; n < count; ++n) {
    auto kernel = kernel_of(n);
    if (!kernel.begin()) return;
    constexpr int sums = decltype(kernel)::sum_count;
    auto totals = blocks.reduce<sums>(space, label, [&](const Block& block) {
      return update_block<Lanes>(layout, block, blocks.core(block), kernel);
    });
    totals += blocks.reduce<sums>(space, label, [&](const Block& block) {
      return measure_rim<Lanes>(layout, block, blocks.core(block), kernel);
    });
    kernel.finish(totals);
  }
}

}  // namespace stencilcg::detail
