#include <gtest/gtest.h>

#include <cmath>

#include "../support/backend.hpp"
#include "../support/media.hpp"
#include "../support/solve.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/validation/error_checks.hpp"
#include "stencilcg/validation/validation.hpp"

namespace stencilcg::test {
namespace {

/// Five bands of gravel and clay between heads of 101 and 100.
Model clay_bands() {
  Model model{{1, 60, 1}};
  for (Values& along : model.conductivity) {
    for (Index j = 0; j < 60; ++j) along[j] = j / 12 % 2 == 1 ? 1e-10 : 1e-2;
  }
  model.boundary.west = model.held(101);
  model.boundary.east = model.held(100);
  return model;
}

TEST(StoppingRule, BalancesTheFlowThroughClay) {
  const MediumOutcome outcome = solve_model(clay_bands());
  const double flow = 1 / (36 / 1e-2 + 24 / 1e-10);
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_NEAR(outcome.x[30], 100.5, 1e-6);
  EXPECT_NEAR(outcome.flow.west, flow, 1e-3 * flow);
  EXPECT_NEAR(outcome.flow.east, -flow, 1e-3 * flow);
}

TEST(StoppingRule, FindsATinyRiseOnALargeValue) {
  Model model{{16, 9, 8}};
  model.boundary.north = model.boundary.south = model.held(297);
  model.x0 = model.filled(297);
  model.source = model.filled(1e-6 / 32);
  const MediumOutcome outcome = solve_model(model);
  EXPECT_EQ(outcome.status, Status::converged);
  // Finite volumes add h^2 / 8 to the parabola, which makes its peak s L^2 / 8 in the middle cells.
  EXPECT_NEAR(outcome.max - 297, 1e-6, 1e-11);
}

TEST(StoppingRule, SeesTheLightRowsBesideAPenaltyUnderModal) {
  const Extents grid{12, 12, 8};
  const auto solved = [&]<class Scalar>(Scalar penalty, Preconditioner kind) {
    const ExecutionSpace space;
    const StencilOperator<Scalar> a(space, {grid, world()}, [&](Index i, Index j) {
      return Stencil<double>{-1, -1, -1, -1, -1, -1, i == 4 && j == 4 ? penalty : 6.0};
    });
    Values b(grid.cells());
    std::fill_n(b.begin() + (4 * grid.width + 4) * grid.zdim, grid.zdim, penalty);
    auto x = to_field<Scalar>(grid, Values(grid.cells()));
    Solver<Scalar> solver(space, a, {.preconditioner = kind});
    EXPECT_EQ(solver.solve(space, to_field<Scalar>(grid, b), x).status, Status::converged);
    return to_values(x);
  };
  EXPECT_LE(largest_difference(solved(1e20F, Preconditioner::modal),
                               solved(1e9, Preconditioner::multigrid)),
            1e-2);
}

TEST(StoppingRule, OnlyADefaultRtolGivesWayToRounding) {
  const ExecutionSpace space;
  const Extents grid{50000, 1, 1};
  const auto a = to_stencil<double>(uniform(grid, {0, 0, -1, -1, 0, 0, 2}));
  const auto b = to_field<double>(grid, Values(grid.cells(), 0.1));
  for (const std::optional<double> rtol : {std::optional<double>(), std::optional(1e-8)}) {
    auto x = to_field<double>(grid, Values(grid.cells()));
    const SolveResult result = Solver<double>(space, a, {.rtol = rtol}).solve(space, b, x);
    EXPECT_EQ(result.status, rtol ? Status::stagnated : Status::converged);
    EXPECT_GT(result.relative_residual, 1e-8);
    EXPECT_LE(result.error_estimate.value_or(1), 1e-6);
    EXPECT_NEAR(to_values(x)[24999], 0.05 * 25000 * 25001, 30);
  }
}

TEST(StoppingRule, NamedJacobiKeepsTheTextbooksRule) {
  const MediumOutcome outcome =
      solve_model(clay_bands(), {.preconditioner = Preconditioner::jacobi});
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_FALSE(outcome.error_estimate);
  EXPECT_GT(std::abs(outcome.x[30] - 100.5), 1);
}

TEST(StoppingRule, SaysSoIfIterationsRunOutBeforeTheErrorIsKnown) {
  Model model = clay_bands();
  model.x0 = model.filled(101);
  for (Index j = 24; j < 60; ++j) model.x0[j] = 100;
  const MediumOutcome outcome = solve_model(model, {.max_iterations = 0});
  EXPECT_LE(outcome.relative_residual, 1e-8);
  EXPECT_EQ(outcome.status, Status::max_iterations);
}

/// Hands validation a wrong answer whose residual is small beside b, as the textbook's rule would.
std::vector<std::string> checks_that_fail(const Model& model, const Values& wrong,
                                          const SolverOptions& wanted = {}) {
  const ExecutionSpace space;
  auto solver = solver_for<double>(model, wanted);
  solve_from(solver, model.x0);
  const auto x = to_field<double>(model.grid, wrong);
  SolveResult claim;
  claim.relative_residual =
      solver.system().residual_norm(space, solver.rhs(), x) / norm(space, solver.rhs());
  EXPECT_LE(claim.relative_residual, 1e-8);
  const SolverOptions& options = solver.solver().options();
  auto checks = validate_solution(space, solver.system(), solver.rhs(), x, claim, options);
  checks.push_back(
      check_refinement(space, solver.system(), solver.rhs(), x, claim, options).value());
  std::vector<std::string> names;
  for (const Check& check : checks) {
    if (!check.passed) names.push_back(check.name);
  }
  return names;
}

TEST(PlantedError, IsExcusedOnAConstantWithinTheTextbooksRule) {
  Model level{{6, 5, 4}};
  level.reaction = level.source = level.filled(1);
  Values x = level.filled(1);
  x[50] += 5e-9;
  EXPECT_TRUE(checks_that_fail(level, x, {.preconditioner = Preconditioner::jacobi}).empty());
  EXPECT_FALSE(checks_that_fail(level, x).empty());
}

TEST(PlantedError, IsFoundWhateverTheSizeOfB) {
  using Names = std::vector<std::string>;
  const Model bands = clay_bands();
  Values x = exact_answer(bands).x;
  EXPECT_EQ(checks_that_fail(bands, x), Names{});

  // The middle gravel is too high, and the clay follows it smoothly.
  for (Index j = 12; j < 48; ++j) {
    x[j] += 0.1 * std::min({1.0, (static_cast<double>(j) - 11.5) / 12,
                            (47.5 - static_cast<double>(j)) / 12});
  }
  EXPECT_EQ(checks_that_fail(bands, x), Names{"refinement"});

  Model penalty{{6, 5, 4}};
  penalty.reaction[50] = penalty.source[50] = 1e20;
  Values untouched = penalty.filled(0);
  untouched[50] = 1;
  EXPECT_EQ(checks_that_fail(penalty, untouched), (Names{"error", "refinement"}));

  Model warm{{6, 5, 4}};
  warm.boundary.top = warm.held(300);
  warm.source = warm.filled(1e-7);
  EXPECT_EQ(checks_that_fail(warm, warm.filled(300)), (Names{"error", "refinement"}));
}

}  // namespace
}  // namespace stencilcg::test
