#pragma once

// Sweeps on a CPU: each thread takes one block of whole columns, in strips that fit its cache.

#include <algorithm>
#include <span>

#include "stencilcg/grid/cpu/blocks.hpp"
#include "stencilcg/grid/cpu/prefetch.hpp"
#include "stencilcg/grid/cpu/run.hpp"

namespace stencilcg::detail {

/// Calls `function(run)` for runs that cover `block`, strip by strip. A strip is narrow enough that
/// the rows a stencil comes back to are still in a core's own cache.
template <class Real, class Function>
void for_each_run(const Layout& layout, const Patch& block, const Function& function) {
  constexpr Index strip_row_bytes = 128 * 1024;
  // Packs that span columns leave a few at each end of a run, so their runs are longer.
  const Index run_bytes = (layout.column_stride <= max_spanned_zdim ? 32 : 4) * Index{1024};
  constexpr Index min_strip_width = 4;
  constexpr Index coefficient_words = 8;
  const Index column_bytes = (layout.column_stride + coefficient_words) * Index{sizeof(Real)};
  const Index width = block.j.end - block.j.begin;
  const Index strips = divide_up(width, std::max(min_strip_width, strip_row_bytes / column_bytes));
  for (Index strip = 0; strip < strips; ++strip) {
    const Index j_begin = block.j.begin + width * strip / strips;
    const Index j_end = block.j.begin + width * (strip + 1) / strips;
    const Index runs = divide_up(j_end - j_begin, divide_up(run_bytes, column_bytes));
    const Index length = divide_up(j_end - j_begin, runs);
    for (Index i = block.i.begin; i < block.i.end; ++i) {
      for (Index j = j_begin; j < j_end; j += length) {
        function(j + length < j_end ? Run{i, j, j + length, i, j + length}
                                    : Run{i, j, j_end, i + 1, j_begin});
      }
    }
  }
}

template <int Lanes, class Kernel>
auto visit_patch(const Layout& layout, const Patch& patch, const Kernel& kernel) {
  Sums<Kernel::sum_count, Lanes> sums;
  for_each_run<typename Kernel::Real>(layout, patch, [&](const Run& run) {
    visit_run<Lanes>(layout, run.i, run.j_begin, run.j_end, kernel, sums);
  });
  return sums.totals();
}

template <int Lanes, class Kernel>
auto run_sweep(const ExecutionSpace& space, const char* label, const Layout& layout,
               std::span<const Patch> patches, const Kernel& kernel) {
  const auto visit_block = [&](const Patch& block) {
    // Narrow packs would ask for each cache line many times.
    constexpr bool full_packs = Lanes == max_lanes<typename Kernel::Real>;
    if constexpr (full_packs && requires { typename Kernel::GainsByPrefetch; }) {
      const Index cells = block.columns() * layout.extents.zdim;
      if (prefetch_for(cells, layout.extents.cells()) == Prefetch::always) {
        return visit_patch<Lanes>(layout, block, WithPrefetchingSites<Kernel>{kernel});
      }
    }
    return visit_patch<Lanes>(layout, block, kernel);
  };
  Totals<Kernel::sum_count> totals;
  for (const Patch& patch : patches) {
    if (patch.empty()) continue;
    totals += Blocks(space, patch, layout.extents.zdim)
                  .reduce<Kernel::sum_count>(space, label, visit_block);
  }
  return totals;
}

}  // namespace stencilcg::detail
