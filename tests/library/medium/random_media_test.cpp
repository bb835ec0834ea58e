// Seeded random media against a direct solve in extended precision.

#include "stencilcg/operators/coefficients.hpp"
#include "support/backend.hpp"
#include "support/media.hpp"
#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

template <class Scalar>
struct MediumAtRandom : testing::Test {
  static constexpr bool f32 = std::same_as<Scalar, float>;

  /// Ranks that share cores make each solve slow.
  static unsigned seeds(unsigned alone) { return world().alone() ? alone : alone / 4; }

  static SolverOptions tight(SolverOptions options = {}) {
    options.rtol = f32 ? 1e-4 : 1e-11;
    return options;
  }

  static void expect_right(const MediumOutcome& outcome, const Model& model) {
    expect_answer(outcome, exact_answer(model), f32 ? 1e-2 : 1e-8, f32 ? 2e-2 : 1e-7);
  }
};
TYPED_TEST_SUITE(MediumAtRandom, Precisions);

TYPED_TEST(MediumAtRandom, AgreesWithADirectSolve) {
  for (unsigned seed = 0; seed < this->seeds(300); ++seed) {
    SCOPED_TRACE(seed);
    const bool layered = seed % 3 == 0;
    const Model model = random_model(seed, {.same_along_k = layered, .time_step = seed % 4 == 0});
    auto solver = solver_for<TypeParam>(model, this->tight());
    EXPECT_TRUE(!layered || solver.system().coefficients().layered());
    const MediumOutcome outcome = solve_from(solver, model.x0);
    this->expect_right(outcome, model);
    EXPECT_EQ(outcome.floating_regions, std::ssize(network_of(model).floating_regions()));
  }
}

TYPED_TEST(MediumAtRandom, WithAFactorForEachLayerAgreesWithADirectSolve) {
  int layered = 0;
  const unsigned count = this->seeds(120);
  for (unsigned seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    Model model =
        random_model(seed, {.contrast = 10, .same_along_k = true, .time_step = seed % 8 == 0});
    const bool isotropic = model.conductivity[0] == model.conductivity[2];
    const Values draws = random_values(3 * model.grid.zdim, seed);
    for (int axis = 0; axis < 3; ++axis) {
      // Now and then the two horizontal axes have profiles of their own.
      const int profile = isotropic || (axis == 1 && seed % 5 != 0) ? 0 : axis;
      for (Index n = 0; n < model.grid.cells(); ++n) {
        const double draw = draws[profile * model.grid.zdim + n % model.grid.zdim];
        model.conductivity.at(axis)[n] *= std::pow(3, draw);
      }
    }
    auto solver = solver_for<TypeParam>(model, this->tight());
    layered += solver.system().coefficients().layered() ? 1 : 0;
    this->expect_right(solve_from(solver, model.x0), model);
  }
  EXPECT_GE(layered, count / 5);
}

TYPED_TEST(MediumAtRandom, IsSolvedAndValidatedByEveryMethod) {
  using stencilcg::Method;
  std::vector<SolverOptions> all{{.format = Format::csr},
                                 {.format = Format::ell},
                                 {.method = Method::bicgstab, .format = Format::csr}};
  for (const Control control : {Control::device, Control::host}) {
    for (const auto preconditioner :
         {Preconditioner::none, Preconditioner::jacobi, Preconditioner::multigrid}) {
      all.push_back({Method::cg, preconditioner, control});
    }
    all.push_back({Method::bicgstab, Preconditioner::jacobi, control});
  }
  if (world().alone()) all.push_back({Method::cholesky});
  for (unsigned seed = 0; seed < this->seeds(24) * all.size(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", method " << seed % all.size());
    const Model model = random_model(seed, {10, seed / all.size() % 2 == 0});
    auto solver = solver_for<TypeParam>(model, this->tight(all[seed % all.size()]));
    const MediumOutcome outcome = solve_from(solver, model.x0, true);
    this->expect_right(outcome, model);
    for (const Check& check : outcome.checks) {
      EXPECT_TRUE(check.passed) << check.name << " " << check.figure;
    }
  }
}

/// Another medium on the same grid, with the same periodic faces.
Model changed(Model model, unsigned seed) {
  const Values noise = random_values(model.grid.cells(), seed);
  for (Values& along : model.conductivity) {
    for (Index n = 0; n < model.grid.cells(); ++n) along[n] *= 1.5 + noise[n];
  }
  model.spacing[2].back() *= 2;
  return model;
}

TYPED_TEST(MediumAtRandom, TakesNewCoefficients) {
  for (unsigned seed = 0; seed < this->seeds(40); ++seed) {
    SCOPED_TRACE(seed);
    const Model first = random_model(seed, {100, seed % 2 == 0, seed % 3 == 0});
    auto solver = solver_for<TypeParam>(first, this->tight());
    for (const Model& model : {first, changed(first, seed), first}) {
      solver.update(ExecutionSpace(), to_medium(model));
      this->expect_right(solve_from(solver, model.x0), model);
    }
  }
}

TYPED_TEST(MediumAtRandom, TakesNewSources) {
  for (unsigned seed = 0; seed < this->seeds(20); ++seed) {
    SCOPED_TRACE(seed);
    Model model = random_model(seed);
    auto solver = solver_for<TypeParam>(model, this->tight());
    solve_from(solver, model.x0);
    model.source = scaled(model.source, -2);
    model.inflow = scaled(model.inflow, 0.5);
    for (int n = 0; n < face_count; ++n) {
      model.boundary[n].value = scaled(model.boundary[n].value, -1);
    }
    solver.set_sources(to_medium(model));
    this->expect_right(solve_from(solver, model.x0), model);
  }
}

}  // namespace
}  // namespace stencilcg::test
