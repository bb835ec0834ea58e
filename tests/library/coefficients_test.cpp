#include "stencilcg/modal/planes.hpp"
#include "support/backend.hpp"

namespace stencilcg::test {
namespace {

Slots slots_of(const Stencil<double>& c) {
  return {c.west, c.east, c.south, c.north, c.bottom, c.top, c.centre};
}

/// Returns the words that a product reads for a column.
double expect_kept(const Operator& given) {
  const ExecutionSpace space;
  const auto a = to_stencil<double>(given);
  const auto downloaded = a.coefficients().download();
  const auto around = a.surroundings(space);
  const Patch known = a.grid().surroundings();
  for (Index n = 0; n < known.columns(); ++n) {
    const auto [i, j] = known.column(n);
    const Slots& expected = given.columns[i * given.grid.width + j];
    EXPECT_EQ(slots_of(around.fetch(space, i, j)), expected) << i << ", " << j;
    if (!(a.grid().part() & Patch{{i, i + 1}, {j, j + 1}}).empty()) {
      EXPECT_EQ(slots_of(downloaded(i, j)), expected) << i << ", " << j;
    }
  }
  return a.words_per_cell() * static_cast<double>(given.grid.zdim);
}

TEST(Coefficients, OfAFlatSymmetricOperatorAreStoredOnce) {
  for (const Extents& grid : {Extents{21, 4, 1}, Extents{21, 1, max_compact_zdim}}) {
    EXPECT_DOUBLE_EQ(expect_kept(random_definite(grid, 1)), 4) << grid;
  }
  for (const Extents& grid : {Extents{1, 9, 1}, Extents{15, 4, max_compact_zdim + 1}}) {
    EXPECT_DOUBLE_EQ(expect_kept(random_definite(grid, 1)), 7) << grid;
  }
}

// Kernels with wider packs take every table for a full one.
TEST(Coefficients, AreCompactOnlyWherePacksAreNarrow) {
  for (Index zdim = 1; zdim <= max_compact_zdim; ++zdim) {
    EXPECT_LE(Layout::of<float>({3, 3, zdim}).lanes, max_compact_zdim);
    EXPECT_LE(Layout::of<double>({3, 3, zdim}).lanes, max_compact_zdim);
    EXPECT_EQ(modal::Modes::of<float>(zdim).group_size, 1);
    EXPECT_EQ(modal::Modes::of<double>(zdim).group_size, 1);
  }
}

TEST(Coefficients, AreKeptWhicheverOneBreaksTheSymmetry) {
  const Operator symmetric = random_definite({3, 3, 1}, 1);
  for (Index column = 0; column < symmetric.grid.columns(); ++column) {
    for (const Slot slot : {west, east, south, north, bottom, top}) {
      Operator a = symmetric;
      a.columns[column][slot] += 1;
      expect_kept(a);
    }
  }
}

}  // namespace
}  // namespace stencilcg::test
