#include <cmath>
#include <numbers>

#include "support/backend.hpp"
#include "support/media.hpp"
#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

/// Takes steps on the solver's own field, and returns that.
template <class Scalar>
Values after_steps(const Model& model, int steps,
                   const std::function<void(const MediumResult&)>& each = {}) {
  const ExecutionSpace space;
  auto solver = solver_for<Scalar>(model);
  solver.set_x(space, to_view(model.grid, model.x0));
  for (int step = 0; step < steps; ++step) {
    const MediumResult result = solver.solve(space);
    EXPECT_EQ(result.status, Status::converged) << "step " << step;
    if (each) each(result);
  }
  return to_values(solver.x());
}

TEST(MediumInTime, IsRightBesideWhatALongStepLeavesOfARoughField) {
  Model model{{8, 8, 8}};
  model.conductivity.fill(model.filled(5e4));
  model.source = random_values(model.grid.cells(), 1);
  model.x0 = random_values(model.grid.cells(), 2);
  for (double& value : model.x0) value = static_cast<float>(value);
  model.time_step = 0.1;
  const Values exact = exact_answer(model).x;
  EXPECT_LE(largest_difference(after_steps<float>(model, 1), exact), 1e-2 * spread_of(exact));
}

TEST(MediumInTime, CoolsThroughTheSubnormalNumbers) {
  Model model{{5, 4, 6}};
  model.boundary.west = model.boundary.top = model.held(0);
  model.x0 = model.filled(100);
  model.time_step = 1e4;
  EXPECT_LE(largest_difference(after_steps<float>(model, 20), model.filled(0)), 1e-42);
  EXPECT_LE(largest_difference(after_steps<double>(model, 120), model.filled(0)), 1e-320);
}

TEST(MediumInTime, DecaysAsTheHeatEquationDoes) {
  using std::numbers::pi;
  constexpr Index cells = 24;
  constexpr double width = 1.0 / cells;
  Model model{{2, 3, cells}};
  model.spacing[2] = Values(cells, width);
  model.conductivity.fill(model.filled(2));
  model.capacity = model.filled(4);
  model.boundary.bottom = model.boundary.top = model.held(0);
  for (Index n = 0; n < model.grid.cells(); ++n) {
    model.x0[n] = std::sin(pi * width * (static_cast<double>(n % cells) + 0.5));
  }
  constexpr int steps = 100;
  model.time_step = 0.1 / steps;
  const Values x = after_steps<double>(model, steps);
  const double rate = 0.5 * (2 - 2 * std::cos(pi * width)) / (width * width);
  EXPECT_LE(worst_error(x, scaled(model.x0, std::pow(1 + rate * 0.1 / steps, -steps))), 1e-7);
  EXPECT_LE(worst_error(x, scaled(model.x0, std::exp(-0.5 * pi * pi * 0.1))), 3e-3);
}

TEST(MediumInTime, DrawsDownAsTheisFound) {
  // A quarter of an aquifer, with the well in its corner.
  constexpr Index cells = 30;
  constexpr double transmissivity = 50;
  constexpr double storativity = 1e-3;
  constexpr double pumped = 200;
  constexpr double time = 0.2;
  constexpr int steps = 60;
  Model model{{cells, cells, 1}};
  Values centres;
  for (double edge = 0; double& width : model.spacing[0]) {
    width = 2 + 0.15 * edge;
    centres.push_back(edge + width / 2);
    edge += width;
  }
  model.spacing[1] = model.spacing[0];
  model.conductivity.fill(model.filled(transmissivity));
  model.capacity = model.filled(storativity);
  model.inflow[0] = -pumped / 4;
  model.time_step = time / steps;
  const Values head = after_steps<double>(model, steps);
  for (const Index n : {6, 10, 14}) {
    const double squared_radius = 2 * centres[n] * centres[n];
    const double well_function =
        -std::expint(-squared_radius * storativity / (4 * transmissivity * time));
    const double drawdown = pumped / (4 * std::numbers::pi * transmissivity) * well_function;
    EXPECT_NEAR(-head[n * cells + n] / drawdown, 1, 0.015) << centres[n];
  }
}

TEST(MediumInTime, KeepsTheHeatOfASealedBody) {
  Model model{{5, 4, 6}};
  const Values noise = random_values(model.grid.cells(), 1);
  model.x0 = random_values(model.grid.cells(), 2);
  for (Index n = 0; n < model.grid.cells(); ++n) {
    for (Values& along : model.conductivity) along[n] = std::pow(30, noise[n]);
    model.capacity[n] = 2 - noise[n];
  }
  model.time_step = 5;
  const Values x = after_steps<double>(
      model, 100, [](const MediumResult& step) { EXPECT_NEAR(step.flow.storage, 0, 1e-6); });
  const double level =
      inner_product(model.capacity, model.x0) / inner_product(model.capacity, model.filled(1));
  EXPECT_LE(largest_difference(x, model.filled(level)), 1e-7);
}

template <class Scalar>
void expect_long_step_right(double contrast, double step, double tolerance) {
  Model model{{7, 6, 5}};
  const Values noise = random_values(model.grid.cells(), 1);
  model.x0 = random_values(model.grid.cells(), 2);
  for (Index n = 0; n < model.grid.cells(); ++n) {
    // Two blocks, with a poor conductor between them.
    const double conductivity = std::pow(3, noise[n]) * (n / 30 == 3 ? 1 : contrast);
    for (Values& along : model.conductivity) along[n] = static_cast<float>(conductivity);
    model.x0[n] = static_cast<float>(model.x0[n]);
  }
  model.time_step = step;
  const MediumOutcome outcome = solve_model<Scalar>(model);
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_LE(largest_difference(outcome.x, exact_answer(model).x), tolerance);
}

// The flows at the start are so large that their rounding outweighs what the body stores.
TEST(MediumInTime, KeepsItsHeatInALongStepFromRoughValues) {
  expect_long_step_right<float>(1, 1e9, 1e-3);
  expect_long_step_right<float>(1e7, 10, 1e-3);
  expect_long_step_right<double>(1e12, 1e3, 1e-6);
}

TEST(MediumInTime, LosesNoSmallChangeOfALargeValue) {
  Model model{{3, 4, 5}};
  model.x0 = model.filled(297);
  model.source = model.filled(1e-6);
  model.time_step = 1;
  const auto expect_stored = [](const MediumResult& step) {
    EXPECT_NEAR(step.flow.storage / 60e-6, -1, 1e-2);
  };
  const Values expected = model.filled(297 + 200e-6);
  EXPECT_LE(largest_difference(after_steps<double>(model, 200, expect_stored), expected), 1e-10);
  // Each step is a thirtieth of the gap between floats there.
  EXPECT_LE(largest_difference(after_steps<float>(model, 200, expect_stored), expected), 3e-5);
}

TEST(MediumInTime, GoesOnInASealedRegionWithoutCapacity) {
  Model model{{4, 3, 2}};
  model.capacity = model.filled(0);
  model.inflow[0] = 0.1, model.inflow[7] = 0.2, model.inflow[20] = -0.3;
  model.x0 = random_values(24, 1);
  model.time_step = 1;
  EXPECT_LE(largest_difference(after_steps<double>(model, 5), exact_answer(model).x), 1e-12);
  model.inflow[0] = 1;
  expect_input_error([&] { after_steps<double>(model, 1); }, "net source of 0.9");
}

TEST(MediumInTime, LeavesXAloneIfAStepFallsShort) {
  Model model{{6, 5, 4}};
  model.x0 = random_values(120, 1);
  model.time_step = 10;
  const MediumOutcome outcome =
      solve_model(model, {.preconditioner = Preconditioner::jacobi, .max_iterations = 2});
  EXPECT_EQ(outcome.status, Status::max_iterations);
  EXPECT_EQ(outcome.x, model.x0);
}

}  // namespace
}  // namespace stencilcg::test
