// The iterations and the memory of a solver that takes new coefficients.

#include <cmath>
#include <numbers>

#include "support/backend.hpp"
#include "support/media.hpp"
#include "support/solve.hpp"
#include "support/tool_callbacks.hpp"

namespace stencilcg::test {
namespace {

/// Follows the bytes that Kokkos holds, from its construction on.
class MemoryMeter {
 public:
  MemoryMeter() {
    using Kokkos::Tools::SpaceHandle;
    held = 0;
    tools::set_allocate_data_callback(
        [](SpaceHandle, const char*, const void*, std::uint64_t bytes) { held += bytes; });
    tools::set_deallocate_data_callback(
        [](SpaceHandle, const char*, const void*, std::uint64_t bytes) { held -= bytes; });
  }

  inline static double held = 0;

 private:
  ToolCallbacks callbacks_;
};

/// The pressure equation of a light bubble whose centre is at a height from 0 to 1.
Model bubble_at(double height, Index cells) {
  Model model{{cells, cells, cells}};
  for (Index n = 0; n < model.grid.cells(); ++n) {
    const auto place = [&](Index index) { return (static_cast<double>(index) + 0.5) / cells; };
    const double z = place(n % cells);
    const double distance =
        std::hypot(place(n / cells / cells) - 0.4, place(n / cells % cells) - 0.55, z - height);
    for (Values& along : model.conductivity) along[n] = distance < 0.2 ? 1 : 1e-3;
    model.source[n] = std::cos(std::numbers::pi * z);
  }
  model.boundary.west = model.boundary.east = {FaceKind::periodic};
  return model;
}

TEST(Updates, NeedNoMoreIterationsThanAFreshSolverAndNoMoreMemory) {
  const MemoryMeter meter;
  auto solver = solver_for<double>(bubble_at(0.2, 24));
  Values held;
  for (int step = 1; step <= 20; ++step) {
    const Model model = bubble_at(0.2 + 0.03 * step, 24);
    solver.update(ExecutionSpace(), to_medium(model));
    const MediumOutcome updated = solve_from(solver, model.x0);
    const MediumOutcome fresh = solve_model(model);
    EXPECT_NEAR(updated.iterations, fresh.iterations, 3) << step;
    EXPECT_LE(largest_difference(updated.x, fresh.x), 1e-5 * spread_of(fresh.x)) << step;
    held.push_back(MemoryMeter::held);
  }
  EXPECT_LE(std::ranges::max(held), 1.05 * held.front());
}

/// Counts the times that coarse levels are made, from its construction on.
class CoarseningCounter {
 public:
  CoarseningCounter() {
    count = 0;
    const auto note = [](const char* label) {
      count += std::string_view(label) == "stencilcg::multigrid::coarsen" ? 1 : 0;
    };
    tools::set_push_region_callback(note);
  }

  inline static int count = 0;

 private:
  ToolCallbacks callbacks_;
};

TEST(Updates, KeepTheCoarseLevelsUntilTheMediumHasDrifted) {
  for (const double solid_share : {0.0, 0.6}) {
    // Each cell's conductivity grows or shrinks by up to 4% a step.
    const Extents grid{22, 20, 24};
    const Values rates = random_values(grid.cells(), 1);
    const Values pores = random_values(grid.cells(), 2);
    const auto model_at = [&](int step) {
      Model model{grid};
      for (Index n = 0; n < grid.cells(); ++n) {
        const bool solid = pores[n] < 2 * solid_share - 1;
        for (Values& along : model.conductivity)
          along[n] = solid ? 0 : std::exp(0.04 * step * rates[n]);
      }
      model.boundary.north = model.held(1);
      model.boundary.south = model.held(0);
      return model;
    };
    const SolverOptions options{.preconditioner = Preconditioner::multigrid};
    auto solver = solver_for<double>(model_at(0), options);
    int coarsenings = 0;
    for (int step = 1; step <= 16; ++step) {
      const Model model = model_at(step);
      const CoarseningCounter counter;
      solver.update(ExecutionSpace(), to_medium(model));
      coarsenings += CoarseningCounter::count;
      const MediumOutcome updated = solve_from(solver, model.x0);
      const MediumOutcome fresh = solve_model(model, options);
      EXPECT_NEAR(updated.iterations, fresh.iterations, 3) << step;
      EXPECT_LE(largest_difference(updated.x, fresh.x), 1e-5) << step;
    }
    EXPECT_GE(coarsenings, 2);
    EXPECT_LE(coarsenings, 4);
  }
}

TEST(Updates, MayMoveThePoresOfAScan) {
  const auto scan = [](unsigned seed) {
    Model model{{9, 8, 10}};
    const Values noise = random_values(model.grid.cells(), seed);
    for (Index n = 0; n < model.grid.cells(); ++n) {
      for (Values& along : model.conductivity)
        along[n] = noise[n] < (seed == 3 ? -0.8 : 0.15) ? 0 : 1;
    }
    model.boundary.north = model.held(1);
    model.boundary.south = model.held(0);
    return model;
  };
  auto solver = solver_for<double>(scan(1), {.preconditioner = Preconditioner::multigrid});
  for (const unsigned seed : {2, 3, 4}) {
    const Model model = scan(seed);
    solver.update(ExecutionSpace(), to_medium(model));
    expect_answer(solve_from(solver, model.x0), exact_answer(model), 1e-5, 1e-4);
  }
}

TEST(Updates, StayWithinThePlanOfMemory) {
  for (const bool time_steps : {false, true}) {
    Model model = bubble_at(0.5, 64);
    if (time_steps) model.time_step = 1e4;
    const Medium medium = to_medium(model);
    const MemoryMeter meter;
    MediumSolver<double> solver(ExecutionSpace(), model.grid, medium);
    solver.update(ExecutionSpace(), medium);
    EXPECT_EQ(solver.solve(ExecutionSpace()).status, Status::converged);
    const double planned = MediumSolver<double>::bytes(model.grid, {}, {false, time_steps});
    EXPECT_NEAR(MemoryMeter::held / (planned + solver.solver().unplanned_bytes()), 0.85, 0.2);
  }
}

}  // namespace
}  // namespace stencilcg::test
