// The library as a simulation code calls it. CTest also runs these on several counts of ranks.

#include <algorithm>

#include "stencilcg/stencilcg.hpp"
#include "support/backend.hpp"
#include "support/solve.hpp"
#include "support/tool_callbacks.hpp"

namespace stencilcg::test {
namespace {

using Left = Kokkos::View<double***, Kokkos::LayoutLeft>;
using Right = Kokkos::View<double***, Kokkos::LayoutRight>;

/// This rank's part of an array with `depth` values for each column of the grid.
template <class View>
View own_view(const Grid& grid, Index depth, const Values& whole) {
  const Patch& part = grid.part();
  View view("own", part.i.size(), part.j.size(), depth);
  const auto host = Kokkos::create_mirror_view(view);
  for (Index n = 0; n < part.columns(); ++n) {
    const auto [i, j] = part.column(n);
    for (Index k = 0; k < depth; ++k) {
      host(i - part.i.begin, j - part.j.begin, k) = whole[(i * grid.whole().width + j) * depth + k];
    }
  }
  Kokkos::deep_copy(view, host);
  return view;
}

/// The greatest difference on this rank between a View and the whole array.
template <class View>
double own_error(const Grid& grid, const View& view, const Values& whole) {
  const auto on_host = [](const View& on_backend) {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), on_backend);
    return Values(host.data(), host.data() + host.size());
  };
  if (view.size() == 0) return 0;
  return worst_error(on_host(view), on_host(own_view<View>(grid, grid.whole().zdim, whole)));
}

template <class BView, class XView>
void expect_the_known_solution(const Extents& extents, const ExecutionSpace& space = {}) {
  SCOPED_TRACE(extents);
  const Grid grid(extents, world());
  const Operator a = random_definite(extents, 1);
  Values coefficients;
  for (const Slots& c : a.columns) coefficients.insert(coefficients.end(), c.begin(), c.end());
  ViewSolver<double> solver(
      space, stencil_from_view<double>(space, grid, own_view<BView>(grid, 7, coefficients)),
      {.rtol = 1e-12});
  for (const unsigned seed : {1, 2}) {
    const Values expected = random_values(extents.cells(), seed);
    const Values rhs = product(a, expected, {1, 2, 3, 4, 5, 6});
    const auto b = own_view<BView>(grid, extents.zdim, rhs);
    const auto x = own_view<XView>(grid, extents.zdim, rhs);
    EXPECT_EQ(solver.solve(space, b, x, {1, 2, 3, 4, 5, 6}).status, Status::converged);
    EXPECT_LT(own_error(grid, x, expected), 1e-8);
    EXPECT_EQ(own_error(grid, b, rhs), 0);
    EXPECT_EQ(solver.solve(space, b, x, {1, 2, 3, 4, 5, 6}).iterations, 0) << "x is the guess";
  }
}

TEST(Views, OfEitherLayoutAreSolved) {
  for (const Extents& extents : {Extents{35, 6, 9}, {1, 2, 1030}, {3, 4, 1}}) {
    expect_the_known_solution<Left, Right>(extents);
    expect_the_known_solution<Right, Left>(extents);
  }
}

#if KOKKOS_VERSION >= 40000
TEST(Views, AreSolvedOnTheCallersInstance) {
  // Another stream on a GPU; on a CPU, half of the threads.
  const std::vector<int> weights(std::min(ExecutionSpace().concurrency(), 2), 1);
  for (const auto& space : Kokkos::Experimental::partition_space(ExecutionSpace(), weights)) {
    expect_the_known_solution<Left, Left>({40, 35, 33}, space);
  }
}
#endif

TEST(Views, MayBeTheInsideOfLargerOnesAndBothBAndX) {
  const ExecutionSpace space;
  const Grid grid({5, 4, 3}, world());
  const auto [height, width, zdim] = grid.local();
  const Left padded("padded", height + 2, width + 2, zdim);
  Kokkos::deep_copy(padded, 8);
  using Range = Kokkos::pair<Index, Index>;
  const auto u = Kokkos::subview(padded, Range(1, height + 1), Range(1, width + 1), Kokkos::ALL);
  const auto twice = to_stencil<double>(uniform(grid.whole(), {0, 0, 0, 0, 0, 0, 2}));
  ViewSolver<double>(space, twice).solve(space, u, u);

  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), padded);
  for (Index i = 0; i < height + 2; ++i) {
    for (Index j = 0; j < width + 2; ++j) {
      const bool inside = i > 0 && i <= height && j > 0 && j <= width;
      EXPECT_NEAR(host(i, j, zdim - 1), inside ? 4 : 8, 1e-12);
    }
  }
}

TEST(Views, OfOtherExtentsOnOneRankAreRefusedOnAll) {
  const ExecutionSpace space;
  const Grid grid({5, 4, 3}, world());
  const auto [height, width, zdim] = grid.local();
  const Right good("good", height, width, zdim);
  const Right bad("bad", height, width, world().rank() == 0 ? zdim + 1 : zdim);
  ViewSolver<double> solver(space, to_stencil<double>(uniform(grid.whole())));
  EXPECT_THROW(solver.solve(space, bad, good), InputError);
  EXPECT_THROW(solver.solve(space, good, bad), InputError);
  EXPECT_THROW(stencil_from_view<double>(space, grid, good), InputError);
}

/// Hears from Kokkos of allocations and copies, for as long as it lives.
class MemoryWatch {
 public:
  static inline std::vector<std::string> allocations;
  static inline std::uint64_t largest_copy_bytes;

  MemoryWatch() {
    allocations.clear();
    largest_copy_bytes = 0;
    tools::set_allocate_data_callback(on_allocation);
    tools::set_begin_deep_copy_callback(on_copy);
  }

 private:
  using Space = Kokkos::Tools::SpaceHandle;

  static void on_allocation(Space /*space*/, const char* label, const void* /*data*/,
                            std::uint64_t /*bytes*/) {
    // Kokkos grows its own scratch memory when a kernel first needs more.
    if (!std::string_view(label).starts_with("Kokkos::")) allocations.emplace_back(label);
  }
  static void on_copy(Space /*to*/, const char* /*label*/, const void* /*data*/, Space /*from*/,
                      const char* source, const void* /*source_data*/, std::uint64_t bytes) {
    // Filling a View counts as a copy from "Scalar" or, on an instance, from "(none)".
    if (std::string_view(source) != "Scalar" && std::string_view(source) != "(none)") {
      largest_copy_bytes = std::max(largest_copy_bytes, bytes);
    }
  }

  ToolCallbacks callbacks_;
};

void expect_no_allocation_or_copy(const Extents& extents, const SolverOptions& options) {
  const ExecutionSpace space;
  const Grid grid(extents, world());
  const auto u = own_view<Left>(grid, extents.zdim, random_values(extents.cells(), 1));
  ViewSolver<double> solver(space, to_stencil<double>(jump(extents, 10)), options);
  const MemoryWatch watch;
  for (int step = 0; step < 2; ++step) {
    const SolveResult result = solver.solve(space, u, u, {.top = 1});
    EXPECT_EQ(result.status, Status::converged);
    EXPECT_GT(result.iterations, 0);
  }
  EXPECT_EQ(MemoryWatch::allocations, std::vector<std::string>{});
  EXPECT_LT(MemoryWatch::largest_copy_bytes, u.size() * sizeof(double) / 2);

  Kokkos::deep_copy(Left("control", u.layout()), u);
  EXPECT_EQ(MemoryWatch::allocations.size(), 1) << "the watch must hear";
  EXPECT_EQ(MemoryWatch::largest_copy_bytes, u.size() * sizeof(double)) << "the watch must hear";
}

TEST(Views, AreSolvedWithNoAllocationOrHostCopy) {
  for (const Method& method : all_methods()) {
    SCOPED_TRACE(method);
    if (method.f32) continue;
    expect_no_allocation_or_copy(
        {40, 35, 12}, {.preconditioner = method.preconditioner, .control = method.control});
  }
  for (const Format format : {Format::csr, Format::ell}) {
    expect_no_allocation_or_copy({40, 35, 12}, {.format = format});
  }
  if (world().alone()) expect_no_allocation_or_copy({9, 8, 7}, {stencilcg::Method::cholesky});
}

}  // namespace
}  // namespace stencilcg::test
