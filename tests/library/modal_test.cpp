#include <cmath>
#include <numbers>

#include "stencilcg/operators/benchmark_problems.hpp"
#include "stencilcg/separable/transforms/column_transform.hpp"
#include "stencilcg/solver.hpp"
#include "support/backend.hpp"
#include "support/shapes.hpp"
#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

constexpr Method modal_f64{false, Control::device, Preconditioner::modal};

/// The orthonormal sine transform of each column, by its definition.
Values sine_transform(const Values& x, Index zdim) {
  const auto length = static_cast<double>(zdim + 1);
  Values y(x.size());
  for (Index n = 0; n < std::ssize(x); ++n) {
    for (Index k = 0; k < zdim; ++k) {
      const auto turn = static_cast<double>((n % zdim + 1) * (k + 1));
      y[n] +=
          std::sqrt(2 / length) * std::sin(std::numbers::pi * turn / length) * x[n - n % zdim + k];
    }
  }
  return y;
}

template <class Scalar>
void expect_transforms(const separable::ColumnTransform<Scalar>& transform, const Extents& grid) {
  const ExecutionSpace space;
  const double tolerance = std::is_same_v<Scalar, float> ? 1e-5 : 1e-12;
  const auto modes = separable::Modes::of<Scalar>(grid.zdim);
  auto planes = separable::Planes<Scalar>::of(grid);
  const Vector<Scalar> storage("stencilcg::test::planes", planes.size(modes.groups()));
  planes.data = storage.data();
  const Values x = random_values(grid.cells(), 1);
  Field<Scalar> field = to_field<Scalar>(grid, x);

  transform.to_modes(space, field, planes);
  const Values stored = to_values(storage);
  Values actual;
  for (Index n = 0; n < grid.cells(); ++n) {
    const auto column = static_cast<int>(n / grid.zdim);
    const auto mode = static_cast<int>(n % grid.zdim);
    const auto at = modes.point(mode, column / planes.width, column % planes.width);
    actual.push_back(stored[planes.at(at) - planes.data]);
  }
  EXPECT_LE(worst_error(actual, sine_transform(x, grid.zdim)), tolerance) << grid;
  EXPECT_NEAR(length(stored) / length(x), 1, tolerance) << "padding must stay zero on " << grid;

  transform.add_from_modes(space, planes, 2, field, false);
  EXPECT_LE(worst_error(to_values(field), scaled(x, 3)), tolerance) << grid;
}

template <class Scalar>
struct SineTransforms : testing::Test {};
TYPED_TEST_SUITE(SineTransforms, Precisions);

TYPED_TEST(SineTransforms, MatchTheDefinitionAndInvertIt) {
  const ExecutionSpace space;
  for (const Index zdim : {1, 2, 3, 5, 6, 8, 9, 11, 16, 17, 23, 33, 47, 64, 65, 131, 270}) {
    const Extents grid{zdim < 100 ? 7 : 2, 11, zdim};
    expect_transforms(
        *separable::dense_transform<TypeParam>(
            space, separable::Eigenbasis(space, separable::Pencil::dirichlet(zdim, 1))),
        grid);
    expect_transforms(*separable::chirp_transform<TypeParam>(space, grid), grid);
  }
}

Operator named(const std::string& name, const Extents& grid) {
  const StencilSource source = benchmark_problem(name, grid);
  Operator a{grid, {}};
  for (Index column = 0; column < grid.columns(); ++column) {
    const auto c = source(column / grid.width, column % grid.width);
    a.columns.push_back({c.west, c.east, c.south, c.north, c.bottom, c.top, c.centre});
  }
  return a;
}

/// Expects convergence at the first attempt, in at most `most` iterations.
void expect_solved(const Operator& a, const Method& method, Index most) {
  const Problem problem{a, random_values(a.grid.cells(), 2)};
  const Settings settings{.method = method, .rtol = method.pick(1e-3, 1e-8), .xtol = 0};
  const Outcome outcome = solve(problem, settings);
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_EQ(outcome.restarts, 0);
  EXPECT_LE(outcome.iterations, most);
  EXPECT_LE(relative_residual(problem, outcome.x), 1.01 * settings.rtol);
}

TEST(Modal, SolvesEveryShapeWhateverTheSignsOfItsCouplings) {
  for (const Extents& grid : awkward_shapes()) {
    for (const bool f32 : {true, false}) {
      SCOPED_TRACE(testing::Message() << grid << (f32 ? " in f32" : " in f64"));
      expect_solved(random_definite(grid, 1), {f32, Control::device, Preconditioner::modal}, 20);
    }
  }
}

TEST(Modal, SolvesTheHardOperatorsInFewIterations) {
  for (const std::string& name : benchmark_problem_names()) {
    SCOPED_TRACE(name);
    expect_solved(named(name, {61, 70, 19}), modal_f64, 50);
  }
}

TEST(Modal, NeedsNoMoreIterationsOnALargerPlane) {
  for (const Extents& grid : {Extents{31, 33, 1}, Extents{256, 300, 1}, Extents{3, 9000, 1}}) {
    SCOPED_TRACE(grid);
    expect_solved(uniform(grid, {-1, -1, -1, -1, 0, 0, 4}), modal_f64, 12);
  }
}

TEST(Modal, SolvesWithPositiveCouplingsThatAreNotDominated) {
  expect_solved(uniform({40, 37, 30}, {1, 1, 1, 1, 1, 1, 6}), modal_f64, 12);
  Operator mixed = uniform({40, 37, 30});
  for (Index i = 0; i < 20; ++i) mixed.at(i, i)[bottom] = mixed.at(i, i)[top] = 1;
  expect_solved(mixed, modal_f64, 50);
}

// It leaves more modes to the multigrid than that has room for at a time.
TEST(Modal, SolvesFromAFarGuess) {
  Problem problem{jump({40, 36, 200})};
  problem.x0 = scaled(random_values(problem.a.grid.cells(), 1), 1e6);
  const Outcome outcome = solve(problem, {modal_f64, 1e-2});
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_LE(relative_residual(problem, outcome.x), 1.01e-2);
}

// Levels that are coarser than the blocks of `jump` would take three times as many.
TEST(Modal, SolvesItsCoarsestLevelExactly) {
  for (const char* name : {"jump", "fine-i", "fine-j"}) {
    SCOPED_TRACE(name);
    expect_solved(named(name, {128, 128, 40}), modal_f64, 13);
  }
}

TEST(Modal, FindsAnOperatorThatIsBarelyIndefinite) {
  // The least eigenvalue is the centre less 3.99411.
  const auto status = [](double value) {
    return solve({uniform({60, 55, 1}, {-1, -1, -1, -1, 0, 0, value})}, {modal_f64, 1e-8}).status;
  };
  EXPECT_EQ(status(3.995), Status::converged);
  EXPECT_EQ(status(3.993), Status::indefinite);
}

TEST(Modal, SolvesNearTheEndsOfTheRangeOfSinglePrecision) {
  const Problem problem{uniform({90, 80, 1}, {-1, -1, -1, -1, 0, 0, 4})};
  for (const double factor : {0x1p-122, 0x1p110}) {
    const Outcome outcome = solve({scaled(problem.a, factor), scaled(problem.b, factor)},
                                  {{true, Control::device, Preconditioner::modal}, 1e-3});
    EXPECT_EQ(outcome.status, Status::converged) << factor;
    EXPECT_LE(relative_residual(problem, outcome.x), 1e-3) << factor;
  }
}

TEST(Modal, SolvesAVeryLongInsulatedColumn) {
  const Extents grid{1, 1, 20000};
  const Outcome outcome = solve({uniform(grid, {0, 0, 0, 0, -1, -1, 2})}, {modal_f64, 1e-6});
  Values parabola;
  for (Index k = 0; k < grid.zdim; ++k) parabola.push_back(0.5 * (k + 1.0) * (grid.zdim - k));
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_LE(worst_error(outcome.x, parabola), 1e-6);
}

TEST(Modal, StopsAtTheLimitWithTheTrueResidualInItsHistory) {
  const Problem problem{jump({50, 40, 60})};
  for (const Index limit : {1, 2, 3}) {
    const Outcome outcome = solve(problem, {.method = modal_f64, .max_iterations = limit});
    EXPECT_EQ(outcome.status, Status::max_iterations);
    EXPECT_EQ(outcome.iterations, limit);
    EXPECT_NEAR(outcome.history.back() / length(problem.b) / relative_residual(problem, outcome.x),
                1, 1e-6);
  }
}

TEST(Modal, ObeysTheMonitorBetweenCycles) {
  int calls = 0;
  const Problem problem{jump({50, 40, 60})};
  const Outcome outcome =
      solve(problem, {.method = modal_f64, .monitor = [&](Index, double) { return ++calls < 3; }});
  EXPECT_EQ(outcome.status, Status::interrupted);
  EXPECT_EQ(outcome.iterations, 3);
  EXPECT_NEAR(outcome.history.back() / length(problem.b) / relative_residual(problem, outcome.x), 1,
              1e-6);
}

Preconditioner chosen_for(const Operator& a) {
  return Solver<double>(ExecutionSpace(), to_stencil<double>(a), {}).options().preconditioner;
}

TEST(Automatic, TakesPlainCgWhereThatIsQuickAndATransformElsewhere) {
  EXPECT_EQ(chosen_for(uniform({5, 5, 5})), Preconditioner::none);
  EXPECT_EQ(chosen_for(jump({4, 4, 4})), Preconditioner::jacobi);
  EXPECT_EQ(chosen_for(uniform({40, 40, 40}, {-1, -1, -1, -1, -1, -1, 60})), Preconditioner::none);
  EXPECT_EQ(chosen_for(uniform({4, 4, 5000})), Preconditioner::none);
  EXPECT_EQ(chosen_for(named("insulated", {40, 40, 500})), Preconditioner::modal);
  EXPECT_EQ(chosen_for(jump({120, 120, 120})), Preconditioner::modal);
  EXPECT_EQ(chosen_for(named("aniso", {120, 120, 120})), Preconditioner::fourier);
}

}  // namespace
}  // namespace stencilcg::test
