#pragma once

#include <algorithm>

#include "stencilcg/grid/layout.hpp"
#include "stencilcg/grid/sums.hpp"

namespace stencilcg::detail {

/// The columns with i in [i_begin, i_end) and j in [j_begin, j_end).
struct Block {
  Index i_begin, i_end, j_begin, j_end;
};

/// Divides the columns among threads: evenly, in blocks as near square as may be.
class Blocks {
 public:
  Blocks(const ExecutionSpace& space, const Extents& extents) : extents_(extents) {
    // Below this, waking a thread costs more than it saves.
    constexpr Index min_block_cells = 2048;
    const Index threads =
        std::clamp<Index>(extents.cells() / min_block_cells, 1, space.concurrency());
    for (Index along_j = 1; along_j <= threads; ++along_j) {
      if (largest(threads / along_j, along_j) < largest(along_i_, along_j_)) {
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
  /// The columns of the largest block, and a charge for its rim.
  [[nodiscard]] Index largest(Index along_i, Index along_j) const {
    return (divide_up(extents_.height, along_i) + 1) * (divide_up(extents_.width, along_j) + 1);
  }

  Extents extents_;
  Index along_i_ = 1;
  Index along_j_ = 1;
};

}  // namespace stencilcg::detail
