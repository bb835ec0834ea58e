#pragma once

// Sweeps on a CPU: each thread takes one block of whole columns, in strips that fit its cache.

#include <algorithm>

#include "stencilcg/grid/site.hpp"
#include "stencilcg/grid/sums.hpp"

namespace stencilcg::detail {

/// The columns with i in [i_begin, i_end) and j in [j_begin, j_end).
struct Block {
  Index i_begin, i_end, j_begin, j_end;
};

/// Divides the columns among threads: by rows, and along j too where rows are few.
class Blocks {
 public:
  Blocks(const ExecutionSpace& space, const Extents& extents) : extents_(extents) {
    constexpr Index min_block_cells = 2048;
    const Index threads =
        std::clamp<Index>(extents.cells() / min_block_cells, 1, space.concurrency());
    for (Index along_j = 1; along_j <= threads; ++along_j) {
      // Contiguous rows stream best, so a split along j has to save a tenth.
      if (10 * largest(threads / along_j, along_j) < 9 * largest(along_i_, along_j_)) {
        along_i_ = threads / along_j;
        along_j_ = along_j;
      }
    }
  }

  [[nodiscard]] Index count() const { return along_i_ * along_j_; }

  Block operator[](Index number) const {
    const Index i = number / along_j_;
    const Index j = number % along_j_;
    return {extents_.height * i / along_i_, extents_.height * (i + 1) / along_i_,
            extents_.width * j / along_j_, extents_.width * (j + 1) / along_j_};
  }

  /// The columns of `block` that have no neighbour in another block.
  [[nodiscard]] Block core(const Block& block) const {
    return {block.i_begin + (block.i_begin > 0 ? 1 : 0),
            block.i_end - (block.i_end < extents_.height ? 1 : 0),
            block.j_begin + (block.j_begin > 0 ? 1 : 0),
            block.j_end - (block.j_end < extents_.width ? 1 : 0)};
  }

  /// Adds up the Totals that `function` returns for each block.
  template <int Count, class Function>
  Totals<Count> reduce(const ExecutionSpace& space, const char* label,
                       const Function& function) const {
    Totals<Count> totals;
    Kokkos::parallel_reduce(
        label, Kokkos::RangePolicy<ExecutionSpace>(space, 0, count(), Kokkos::ChunkSize(1)),
        [&](Index number, Totals<Count>& partial) { partial += function((*this)[number]); },
        totals);
    return totals;
  }

 private:
  [[nodiscard]] Index largest(Index along_i, Index along_j) const {
    return divide_up(extents_.height, along_i) * divide_up(extents_.width, along_j);
  }

  Extents extents_;
  Index along_i_ = 1;
  Index along_j_ = 1;
};

/// Calls `function(i, j_begin, j_end)` for each row of each strip of `block`. A strip is narrow
/// enough that the rows a stencil comes back to are still in a core's own cache.
template <class Real, class Function>
KOKKOS_FORCEINLINE_FUNCTION void for_each_strip_row(const Layout& layout, const Block& block,
                                                    const Function& function) {
  static const Index strip_row_bytes = getenv("STRIP") ? atoi(getenv("STRIP")) * 1024 : 64 * 1024;
  constexpr Index min_strip_width = 16;
  const Index column_bytes = (layout.column_stride + 8) * Index{sizeof(Real)};
  const Index width = block.j_end - block.j_begin;
  const Index strips = divide_up(width, std::max(min_strip_width, strip_row_bytes / column_bytes));
  for (Index strip = 0; strip < strips; ++strip) {
    for (Index i = block.i_begin; i < block.i_end; ++i) {
      function(i, block.j_begin + width * strip / strips,
               block.j_begin + width * (strip + 1) / strips);
    }
  }
}

/// Calls `function(site)` for each pack of a column. The ends stand apart, so that the loop between
/// them has no branches.
template <class Real, int Lanes, class Function>
KOKKOS_FORCEINLINE_FUNCTION void for_each_pack(const Layout& layout, Index i, Index j,
                                               const Function& function) {
  Site<Real, Lanes> site(layout, i, j, 0);
  const auto visit = [&](bool at_top) {
    site.at_top = at_top;
    function(site);
    site.at_bottom = false;
    site.offset += Lanes;
    site.cells_left -= Lanes;
  };
  if (site.cells_left > Lanes) visit(false);
  while (site.cells_left > Lanes) visit(false);
  visit(true);
}

// The walks below take copies: the compiler cannot tell that stores leave the originals alone, and
// would read each member again for every pack.

template <int Lanes, class Kernel>
[[gnu::flatten]] auto sweep_block(const Layout layout, const Block& block, const Kernel kernel) {
  using Real = typename Kernel::Real;
  Sums<Kernel::sum_count, Lanes> sums;
  for_each_strip_row<Real>(layout, block, [&](Index i, Index j_begin, Index j_end) {
    for (Index j = j_begin; j < j_end; ++j) {
      const auto column = kernel.column(i * layout.extents.width + j);
      for_each_pack<Real, Lanes>(layout, i, j,
                                 [&](const auto& site) { kernel(site, column, sums); });
    }
  });
  return sums.totals();
}

template <int Lanes, class Kernel>
auto run_sweep(const ExecutionSpace& space, const char* label, const Layout& layout,
               const Kernel& kernel) {
  return Blocks(space, layout.extents)
      .reduce<Kernel::sum_count>(space, label, [&](const Block& block) {
        return sweep_block<Lanes>(layout, block, kernel);
      });
}

template <int Lanes, class Kernel, class KernelSums>
KOKKOS_FORCEINLINE_FUNCTION void update_column(const Layout& layout, const Kernel& kernel, Index i,
                                               Index j, KernelSums& sums) {
  const auto column = kernel.column(i * layout.extents.width + j);
  for_each_pack<typename Kernel::Real, Lanes>(layout, i, j, [&](const auto& site) {
    site.store(kernel.target, kernel.update(site, column, site.around(kernel.source), true, sums));
  });
}

template <int Lanes, class Kernel, class KernelSums>
KOKKOS_FORCEINLINE_FUNCTION void measure_column(const Layout& layout, const Kernel& kernel, Index i,
                                                Index j, KernelSums& sums) {
  const auto column = kernel.column(i * layout.extents.width + j);
  for_each_pack<typename Kernel::Real, Lanes>(layout, i, j, [&](const auto& site) {
    kernel.measure(site, column, site.around(kernel.target), sums);
  });
}

/// Updates `block` and measures its `core`, which trails by one row and one column so that its
/// neighbours are ready.
template <int Lanes, class Kernel>
[[gnu::flatten]] auto update_block(const Layout layout, const Block& block, const Block core,
                                   const Kernel kernel) {
  Sums<Kernel::sum_count, Lanes> sums;
  const Block both{block.i_begin, block.i_end + 1, block.j_begin, block.j_end + 1};
  const auto row = [&](Index i, Index j_begin, Index j_end) {
    const Index update_end = i < block.i_end ? block.j_end : 0;
    const Index measure_end = i > core.i_begin && i <= core.i_end ? core.j_end + 1 : 0;
    for (Index j = j_begin; j < j_end; ++j) {
      if (j < update_end) update_column<Lanes>(layout, kernel, i, j, sums);
      if (j > core.j_begin && j < measure_end) {
        measure_column<Lanes>(layout, kernel, i - 1, j - 1, sums);
      }
    }
  };
  for_each_strip_row<typename Kernel::Real>(layout, both, row);
  return sums.totals();
}

/// Measures the columns of `block` outside its `core`.
template <int Lanes, class Kernel>
[[gnu::flatten]] auto measure_rim(const Layout layout, const Block& block, const Block& core,
                                  const Kernel kernel) {
  Sums<Kernel::sum_count, Lanes> sums;
  for (Index i = block.i_begin; i < block.i_end; ++i) {
    const bool crosses_core = i >= core.i_begin && i < core.i_end && core.j_begin < core.j_end;
    for (Index j = block.j_begin; j < block.j_end; ++j) {
      if (crosses_core && j == core.j_begin) {
        j = core.j_end - 1;
      } else {
        measure_column<Lanes>(layout, kernel, i, j, sums);
      }
    }
  }
  return sums.totals();
}

template <int Lanes, class Kernel>
void run_chained_sweep(const ExecutionSpace& space, const char* label, const Layout& layout,
                       Kernel kernel) {
  if (!kernel.begin()) return;
  const Blocks blocks(space, layout.extents);
  auto totals = blocks.reduce<Kernel::sum_count>(space, label, [&](const Block& block) {
    return update_block<Lanes>(layout, block, blocks.core(block), kernel);
  });
  if (blocks.count() > 1) {
    totals += blocks.reduce<Kernel::sum_count>(space, label, [&](const Block& block) {
      return measure_rim<Lanes>(layout, block, blocks.core(block), kernel);
    });
  }
  kernel.finish(totals);
}

}  // namespace stencilcg::detail
