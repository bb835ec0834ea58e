// Moving fields in column-major order. Every other test moves them in row-major order.

#include "stencilcg/grid/transfer.hpp"

#include <numeric>

#include "support/backend.hpp"
#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

TEST(Transfers, NumberTheCellsInColumnMajorOrder) {
  const ExecutionSpace space;
  // On one rank the runs are the whole grid, whole planes, and rows of one plane.
  for (const Extents& grid : {Extents{5, 4, 3}, {1, 1, 7}, {70, 61, 37}, {1500, 1400, 1}}) {
    SCOPED_TRACE(grid);
    if (!world().alone() && grid.zdim == 1) continue;
    Field<float> field(space, "stencilcg::test::field", {grid, world()});
    const auto count = [](Index first, std::span<float> run) {
      std::iota(run.begin(), run.end(), static_cast<float>(first));
    };
    upload(space, count, field, Order::column_major);

    Values expected;
    for (Index i = 0; i < grid.height; ++i) {
      for (Index j = 0; j < grid.width; ++j) {
        for (Index k = 0; k < grid.zdim; ++k) {
          expected.push_back((k * grid.width + j) * grid.height + i);
        }
      }
    }
    EXPECT_TRUE(to_values(field) == expected);

    Index right = 0;
    const auto check = [&](Index first, std::span<const float> run) {
      for (const float value : run) right += value == static_cast<float>(first++) ? 1 : 0;
    };
    download(space, field, check, Order::column_major);
    EXPECT_EQ(right, field.extents().cells());
  }
}

}  // namespace
}  // namespace stencilcg::test
