// Kernels that run in tiles have the effect of one after the other.

#include "stencilcg/multigrid/tiles.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "stencilcg/grid/box.hpp"

namespace stencilcg::test {
namespace {

#ifndef STENCILCG_GPU

/// Two vectors that kernels take turns to write, on a lattice that is periodic along i and j.
class Mixing {
 public:
  explicit Mixing(const Extents& cells) : cells_(cells), shape_(cells, {true, true, false}) {
    for (auto& vector : vectors_) {
      vector.resize(shape_.size());
      std::iota(vector.begin(), vector.end(), 1);
    }
  }

  [[nodiscard]] const multigrid::LatticeShape& shape() const { return shape_; }

  /// In each, any stale neighbour changes the result.
  std::vector<multigrid::TiledKernel> kernels(int count) {
    std::vector<multigrid::TiledKernel> list(count);
    for (int n = 0; n < count; ++n) {
      list[n].fill_ghosts = [this, n] { wrap_round(vectors_.at(n % 2)); };
      list[n].visit = [this, n](int begin, int end) {
        const std::vector<unsigned>& x = vectors_.at(n % 2);
        for (int at = begin; at < end; ++at) {
          unsigned mixed = x[at];
          for (const Index stride : {Index{1}, shape_.column_stride, shape_.row_stride}) {
            mixed = (mixed * 31 + x[at - stride]) * 37 + x[at + stride];
          }
          vectors_.at(1 - n % 2)[at] = mixed;
        }
        return end - begin;
      };
    }
    return list;
  }

  [[nodiscard]] std::vector<unsigned> result(int count) const {
    const Box all = Box::whole(cells_);
    std::vector<unsigned> values(all.cells());
    for (Index n = 0; n < all.cells(); ++n)
      values[n] = vectors_.at(count % 2)[shape_.node(all.cell(n))];
    return values;
  }

 private:
  void wrap_round(std::vector<unsigned>& x) const {
    const auto [height, width, zdim] = cells_;
    const Box all{{-1, height + 1}, {-1, width + 1}, {0, zdim}};
    for (Index n = 0; n < all.cells(); ++n) {
      const auto [i, j, k] = all.cell(n);
      x[shape_.node({i, j, k})] = x[shape_.node({(i + height) % height, (j + width) % width, k})];
    }
  }

  Extents cells_;
  multigrid::LatticeShape shape_;
  std::array<std::vector<unsigned>, 2> vectors_;
};

TEST(Tiles, GiveWhatWholeKernelsDo) {
  for (const Extents& cells :
       {Extents{23, 171, 101}, {25, 9001, 1}, {24, 10, 1111}, {3, 126, 64}}) {
    for (int count = 2; count <= 4; ++count) {
      Mixing whole(cells);
      const Interval nodes = whole.shape().nodes;
      for (const auto& kernel : whole.kernels(count)) {
        kernel.fill_ghosts();
        kernel.visit(static_cast<int>(nodes.begin), static_cast<int>(nodes.end));
      }
      Mixing tiled(cells);
      const double visits = run_in_tiles(ExecutionSpace(), tiled.shape(), 16, tiled.kernels(count));
      EXPECT_EQ(visits, count * nodes.size());
      EXPECT_EQ(tiled.result(count), whole.result(count)) << cells.width << " wide, " << count;
    }
  }
}

#endif

}  // namespace
}  // namespace stencilcg::test
