#pragma once

// A CPU thread's inner loops, over consecutive columns of one row.

#include <algorithm>

#include "stencilcg/grid/site.hpp"
#include "stencilcg/grid/sums.hpp"

namespace stencilcg::detail {

/// Columns (i, j_begin) to (i, j_end - 1), and the first column of the run that follows them.
struct Run {
  Index i, j_begin, j_end;
  Index next_i, next_j;
};

/// Columns of up to so many cells are too short for SIMD, unless a pack spans several.
inline constexpr int max_spanned_zdim = 2;

/// Calls `loop` from one branch for each kind of coefficient table. The compiler then knows the
/// kind in each copy, and drops the question from every column.
template <int Lanes, class Kernel, class Loop>
STENCILCG_INLINE void for_its_table(const Kernel& kernel, const Loop& loop) {
  if constexpr (requires { kernel.columns; }) {
    if (kernel.columns.template compact_for<Lanes>()) return loop();
  }
  loop();
}

/// Visits the packs of columns (i, j_begin) to (i, j_end - 1). It works on copies, because the
/// compiler cannot tell that stores leave the originals alone and would reload them for each pack.
template <int Lanes, class Kernel>
[[gnu::noinline]] void visit_columns(const Layout& layout, Index i, Index j_begin, Index j_end,
                                     const Kernel& original,
                                     Sums<Kernel::sum_count, Lanes>& total) {
  const Kernel kernel = original;
  Sums<Kernel::sum_count, Lanes> sums;
  Site<typename Kernel::Real, Lanes> site(layout, i, j_begin, 0);
  const Index to_top = layout.extents.zdim - site.top_cells;
  const Index first = layout.column_number(i, 0);
  if (to_top == 0) {
    for_its_table<Lanes>(
        kernel, [&]() __attribute__((always_inline)) {
          for (Index j = j_begin; j < j_end; ++j, site.offset += site.column_stride) {
            kernel(site.at_ends(true, true), kernel.template column<Lanes>(first + j), sums);
          }
        });
  } else {
    // The ends stand apart, so that the loop between them has no branches.
    for (Index j = j_begin; j < j_end; ++j, site.offset += site.column_stride - to_top) {
      const auto column = kernel.template column<Lanes>(first + j);
      const Index top = site.offset + to_top;
      kernel(site.at_ends(true, false), column, sums);
      for (site.offset += Lanes; site.offset < top; site.offset += Lanes) {
        kernel(site.at_ends(false, false), column, sums);
      }
      kernel(site.at_ends(false, true), column, sums);
    }
  }
  total.add(sums);
}

/// The same in full packs, each of which spans columns of `Cells` cells.
template <int Cells, class Kernel>
[[gnu::noinline]] void visit_spans(const Layout& layout, Index i, Index j_begin, Index j_end,
                                   const Kernel& original, Sums<Kernel::sum_count, Cells>& total) {
  constexpr int lanes = max_lanes<typename Kernel::Real>;
  const Kernel kernel = original;
  Sums<Kernel::sum_count, lanes> sums;
  Site<typename Kernel::Real, lanes> site(layout, i, j_begin, 0);
  site.top_cells = lanes;
  const Index first = layout.column_number(i, 0);
  for_its_table<Cells>(
      kernel, [&]() __attribute__((always_inline)) {
        for (Index j = j_begin; j < j_end; j += lanes / Cells, site.offset += lanes) {
          kernel(site.at_ends(true, true), kernel.template span<Cells>(first + j), sums);
        }
      });
  total.add(sums);
}

/// Visits columns (i, j_begin) to (i, j_end - 1) in the widest packs that the kernel can take.
template <int Lanes, class Kernel>
void visit_run(const Layout& layout, Index i, Index j_begin, Index j_end, const Kernel& kernel,
               Sums<Kernel::sum_count, Lanes>& sums) {
  constexpr Index spanned = max_lanes<typename Kernel::Real> / Lanes;
  if constexpr (Lanes <= max_spanned_zdim && spanned > 1 &&
                requires { kernel.template span<Lanes>(0); }) {
    if (layout.extents.zdim == Lanes && j_end - j_begin >= 2 * spanned) {
      // Stores and the mask of fixed cells need aligned packs.
      const Index place = layout.offset(i, j_begin, 0) / Lanes;
      const Index first = j_begin + round_up(place, spanned) - place;
      const Index end = j_end - (j_end - first) % spanned;
      visit_columns<Lanes>(layout, i, j_begin, first, kernel, sums);
      visit_spans<Lanes>(layout, i, first, end, kernel, sums);
      j_begin = end;
    }
  }
  visit_columns<Lanes>(layout, i, j_begin, j_end, kernel, sums);
}

}  // namespace stencilcg::detail
