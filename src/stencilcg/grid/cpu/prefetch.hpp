#pragma once

// When and how a chained sweep on a CPU asks for the inputs of its next run.

#include <cstdint>

#include "stencilcg/grid/cpu/sweep.hpp"

namespace stencilcg::detail {

/// A grid stays in the caches from one sweep to the next if it has at most so many cells in all,
/// and for each core.
inline constexpr Index max_cached_cells = 1 << 20;
inline constexpr Index max_cached_block_cells = 1 << 18;

/// Measuring runs from cache, so it has memory to spare. Updating has too where one or two cores
/// share the grid, because so few cannot keep memory busy.
enum class Prefetch : std::uint8_t { never, while_measuring, always };

inline Prefetch prefetch_for(Index block_cells, Index whole_cells) {
  if (whole_cells > max_cached_cells) {
    return 3 * block_cells > whole_cells ? Prefetch::always : Prefetch::while_measuring;
  }
  return block_cells > max_cached_block_cells ? Prefetch::while_measuring : Prefetch::never;
}

/// A stage that also asks for what a later update will read.
template <class Stage>
struct Prefetching : Stage {
  Index cells_ahead = 0;
  Index columns_ahead = 0;

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE auto column(Index number) const {
    this->columns.template prefetch<Lanes>(number + columns_ahead);
    return Stage::template column<Lanes>(number);
  }
  template <int Cells>
  [[nodiscard]] STENCILCG_INLINE auto span(Index number) const {
    this->columns.template prefetch<Cells>(number + columns_ahead);
    return Stage::template span<Cells>(number);
  }

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    prefetch_pack(this->source + site.offset + cells_ahead + site.row_stride);
    this->prefetch(site.offset + cells_ahead);
    Stage::operator()(site, column, sums);
  }
};

/// Visits `run`, and if `prefetch` is set asks meanwhile for the run that follows it.
template <int Lanes, class Stage>
void visit_and_prefetch(const Layout& layout, const Run& run, bool prefetch,
                        Prefetching<Stage>& stage, Sums<Stage::sum_count, Lanes>& sums) {
  if (!prefetch) return visit_run<Lanes, Stage>(layout, run.i, run.j_begin, run.j_end, stage, sums);
  stage.cells_ahead =
      layout.offset(run.next_i, run.next_j, 0) - layout.offset(run.i, run.j_begin, 0);
  stage.columns_ahead = layout.column_number(run.next_i - run.i, run.next_j - run.j_begin);
  visit_run<Lanes>(layout, run.i, run.j_begin, run.j_end, stage, sums);
}

}  // namespace stencilcg::detail
