// The pieces of a hierarchy on their own.

#include <gtest/gtest.h>

#include <numeric>

#include "../support/media.hpp"
#include "../support/solve.hpp"
#include "stencilcg/multigrid/cycle.hpp"
#include "stencilcg/multigrid/dense_inverse.hpp"
#include "stencilcg/multigrid/finest.hpp"
#include "stencilcg/multigrid/store_operator.hpp"

namespace stencilcg::test {
namespace {

using namespace multigrid;

Values on_host(const double* values, Index count) {
  return download(ExecutionSpace(), values, count);
}

template <class Matrix>
void multiply(const Matrix& matrix, const double* x, double* y) {
  using Nodes = typename Matrix::Nodes;
  for_each_pack<Nodes>(
      ExecutionSpace(), "stencilcg::test::product", matrix.nodes, KOKKOS_LAMBDA(Nodes at) {
        at.store(y, keep_where(matrix.product(at, x), at.load(matrix.diagonal)));
      });
}

/// A x, in a level's own vectors.
Values product_on(Level<double>& level, const Values& x) {
  upload(ExecutionSpace(), x, level.u);
  level.halo.exchange(ExecutionSpace(), level.u);
  std::visit([&](const auto& matrix) { multiply(matrix, level.u, level.spare); }, level.matrix);
  return on_host(level.spare, level.arrays().size);
}

/// Random in this rank's nodes, and zero elsewhere.
Values random_on(const Level<double>& level, unsigned seed) {
  Values x = random_values(level.arrays().size, seed);
  const Values diagonal = on_host(level.arrays().diagonal, level.arrays().size);
  for (std::size_t n = 0; n < x.size(); ++n) x[n] = diagonal[n] > 0 ? x[n] : 0;
  return x;
}

/// Rough, with holes, periodic along j, and large enough for three levels.
Model rough_medium(double holes, double anisotropy) {
  Model model{{21, 18, 23}};
  const Values noise = random_values(model.grid.cells(), 3);
  const Values pores = random_values(model.grid.cells(), 4);
  for (Index n = 0; n < model.grid.cells(); ++n) {
    for (Values& along : model.conductivity)
      along[n] = pores[n] < 2 * holes - 1 ? 0 : std::pow(30, noise[n]);
    model.conductivity[2][n] *= anisotropy;
  }
  model.boundary.north = model.held(1);
  model.boundary.west.kind = model.boundary.east.kind = FaceKind::periodic;
  return model;
}

/// The hierarchy of a model's operator.
struct Built {
  explicit Built(const Model& model)
      : solver(solver_for<double>(model, {.preconditioner = Preconditioner::jacobi})),
        workspace(solver.grid().ranks(), 0, 0),
        hierarchy(solver.grid(),
                  FreeCells(space, solver.system()).level<double>(space, workspace.kept),
                  workspace) {
    store_operator(space, solver.system(), 1, levels.front());
    hierarchy.coarsen(space);
  }

  /// The result of a V-cycle on a random residual.
  Values cycle(double dense_nodes) {
    upload(space, random_on(levels.front(), 1), levels.front().g);
    Cycle<double>(space, hierarchy, dense_nodes, workspace.kept).run(space, CycleKind::v);
    return on_host(levels.front().u, levels.front().arrays().size);
  }

  ExecutionSpace space;
  MediumSolver<double> solver;
  Workspace workspace;
  Hierarchy<double> hierarchy;
  std::vector<Level<double>>& levels = hierarchy.levels();
};

struct Levels : testing::TestWithParam<std::pair<double, double>>, Built {
  static Model model() { return rough_medium(GetParam().first, GetParam().second); }

  Levels() : Built(model()) {}

  /// Each fine node's place in the coarse level, or -1.
  [[nodiscard]] std::vector<int> parents_of(const Level<double>& fine) const {
    return download(space, fine.transfer.parents, fine.arrays().size);
  }

  /// P^T x by its definition.
  [[nodiscard]] Values restricted(std::size_t depth, const Values& x) const {
    Values sums(levels[depth + 1].arrays().size);
    const std::vector<int> parents = parents_of(levels[depth]);
    for (std::size_t n = 0; n < x.size(); ++n) {
      if (parents[n] >= 0) sums[parents[n]] += x[n];
    }
    return sums;
  }

  /// P x by its definition.
  [[nodiscard]] Values prolonged(std::size_t depth, const Values& x) const {
    Values fine;
    for (const int parent : parents_of(levels[depth])) fine.push_back(parent < 0 ? 0 : x[parent]);
    return fine;
  }
};
INSTANTIATE_TEST_SUITE_P(, Levels,
                         testing::Values(std::pair(0.1, 1), std::pair(0.68, 1), std::pair(0, 1e4)));

TEST_P(Levels, RestrictionAddsUpTheChildren) {
  ASSERT_GE(levels.size(), 3);
  for (std::size_t depth = 0; depth + 1 < levels.size(); ++depth) {
    Level<double>& fine = levels[depth];
    Level<double>& coarse = levels[depth + 1];
    const Values x = random_on(fine, 1);
    upload(space, Values(coarse.arrays().size), coarse.g);
    restrict_to<double>(space, fine.transfer, upload(space, x, fine.g), nullptr, coarse.g);
    EXPECT_EQ(on_host(coarse.g, coarse.arrays().size), restricted(depth, x));
  }
}

TEST_P(Levels, ProlongationCopiesTheParent) {
  for (std::size_t depth = 0; depth + 1 < levels.size(); ++depth) {
    Level<double>& fine = levels[depth];
    Level<double>& coarse = levels[depth + 1];
    const Values x = random_on(fine, 1);
    const Values y = random_on(coarse, 2);
    for_each_pack<WidePack<double>>(
        space, "stencilcg::test::prolong", fine.arrays().nodes,
        Prolongation<double>{fine.transfer.parents, 0.5, upload(space, x, fine.g), 2,
                             upload(space, y, coarse.u), fine.p});
    EXPECT_EQ(on_host(fine.p, fine.arrays().size), combination(0.5, x, 2, prolonged(depth, y)));
  }
}

TEST_P(Levels, CoarseMatricesAreGalerkinProducts) {
  for (std::size_t depth = 0; depth + 1 < levels.size(); ++depth) {
    const Values y = random_on(levels[depth + 1], 2);
    Values expected = restricted(depth, product_on(levels[depth], prolonged(depth, y)));
    // Where ranks first hold a level whole, each has made only its own rows.
    if (levels[depth + 1].halo.ranks().alone())
      levels[depth].halo.ranks().reduce(Reduction::sum, expected);
    EXPECT_LE(worst_error(product_on(levels[depth + 1], y), expected), 1e-13) << depth;
  }
}

TEST_P(Levels, AreTheSameOnEveryRun) {
  const Built again(model());
  ASSERT_EQ(again.levels.size(), levels.size());
  for (std::size_t depth = 0; depth + 1 < levels.size(); ++depth) {
    EXPECT_EQ(parents_of(again.levels[depth]), parents_of(levels[depth]));
    const Values y = random_on(levels[depth + 1], 2);
    EXPECT_EQ(product_on(again.levels[depth + 1], y), product_on(levels[depth + 1], y));
  }
}

TEST(SmallLevels, GiveTheSameCycleAsADenseMatrix) {
  // A rod, whose levels are many and small.
  Model model{{50000, 1, 1}};
  model.conductivity[0] = combination(1, random_values(model.grid.cells(), 5), 2, model.filled(1));
  model.boundary.north = model.held(1);
  Built rod(model);
  const Values by_kernels = rod.cycle(0);
  const Arena::Mark taken = rod.workspace.kept.mark();
  EXPECT_LE(worst_error(rod.cycle(1000), by_kernels), 1e-10);
  EXPECT_NE(rod.workspace.kept.mark(), taken);
}

// Two hubs that merge, each linked to more leaves than a thread can hold.
TEST(CoarseMatrix, IsRightForAnAggregateWithHundredsOfNeighbours) {
  constexpr int leaves = 200;
  HostGraph star;
  for (int n = 0; n < 2 + leaves; ++n) {
    star.nodes.push_back({0, 0, n < 2 ? leaves : 2});
    for (int other = n < 2 ? 2 : 0; other < (n < 2 ? 2 + leaves : 2); ++other) {
      star.links.push_back({other, static_cast<double>(n + other)});
    }
  }
  const ExecutionSpace space;
  Pool pool({}, 0);
  Arena arena(pool, Arena::low);
  Arena scratch(pool, Arena::high);
  const auto fine = upload_graph<double>(space, star, arena, scratch);
  std::vector<int> parents(fine.graph.size, -1);
  std::iota(parents.begin() + 1, parents.begin() + 2 + leaves, parents[0] = 0);
  std::vector<int> starts(2 + leaves);
  std::iota(starts.begin() + 1, starts.end(), 2);
  std::vector<int> children(2 + leaves);
  std::iota(children.begin(), children.end(), 0);
  const auto stored = [&](const std::vector<int>& list) {
    return upload(space, list, arena.take<int>(std::ssize(list)));
  };
  Aggregates hubs{1 + leaves, stored(parents), stored(starts), stored(children)};
  const auto coarse = contract<double>(space, fine.graph, {}, fine.places, hubs, arena, scratch);

  // The longest row comes first.
  Values x(coarse.graph.size);
  x[0] = 1;
  auto* const y = arena.take<double>(coarse.graph.size);
  multiply(coarse.graph, upload(space, x, arena.take<double>(coarse.graph.size)), y);
  Values expected{0};
  for (int leaf = 2; leaf < 2 + leaves; ++leaf) {
    expected.push_back(-(2 * leaf + 1));
    expected[0] -= expected.back();
  }
  EXPECT_EQ(on_host(y, 1 + leaves), expected);
}

TEST(Weights, AreRoundedToTheNearestAndKeepTheirRemainders) {
  const Values random = random_values(1000, 6);
  for (std::size_t n = 0; n < random.size(); ++n) {
    const auto value = static_cast<float>(std::ldexp(random[n], static_cast<int>(n % 200) - 100));
    FinestArrays<float> arrays{{{}, 1, nullptr, nullptr}, {}};
    Bfloat stored[2] = {};
    arrays.store(stored, 0, value);
    EXPECT_NEAR(stored[0], value, std::abs(value) / 256);
    EXPECT_EQ(NodePack<1>{}.load(stored, reinterpret_cast<const Remainder*>(stored + 1))[0], value);
  }
}

// A chain of resistors from the ground, whose inverse holds the resistance that two paths share.
TEST(DenseInverse, IsRightToRoundingAtAnyContrast) {
  const Values resistances{1e12, 1, 1e-9, 3};
  HostGraph chain;
  for (Index n = 0; n < 4; ++n) {
    chain.nodes.push_back({n == 0 ? 1 / resistances[0] : 0, 0, n == 0 || n == 3 ? 1 : 2});
    if (n > 0) chain.links.push_back({n - 1, 1 / resistances[n]});
    if (n < 3) chain.links.push_back({n + 1, 1 / resistances[n + 1]});
  }
  const Values masses{2, 1, 4, 3};
  const Values inverse = dense_inverse(chain, masses);
  for (Index n = 0; n < 16; ++n) {
    const double shared =
        std::accumulate(resistances.begin(), resistances.begin() + std::min(n / 4, n % 4) + 1, 0.0);
    EXPECT_NEAR(inverse[n], shared, 1e-15 * shared);
  }

  // Without a ground, the heaviest node is held.
  chain.nodes.front().ground = 0;
  EXPECT_NEAR(dense_inverse(chain, masses).front(), 1 + 1e-9, 1e-14);
  EXPECT_EQ(dense_inverse(chain, masses)[2 * 4 + 2], 0);
}

}  // namespace
}  // namespace stencilcg::test
