// The multigrid needs few iterations on media that defeat a geometric one.

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "../support/media.hpp"

namespace stencilcg::test {
namespace {

using Conductivity = std::function<double(const Cell& cell, int axis, double noise)>;

/// With a flow along i. `noise` runs from 0 to 1.
Model medium_of(const Extents& grid, const Conductivity& conductivity) {
  Model model{grid};
  const Values noise = random_values(grid.cells(), 7);
  for (Index n = 0; n < grid.cells(); ++n) {
    const Cell cell{n / grid.zdim / grid.width, n / grid.zdim % grid.width, n % grid.zdim};
    for (int axis = 0; axis < 3; ++axis)
      model.conductivity.at(axis)[n] = conductivity(cell, axis, (noise[n] + 1) / 2);
  }
  model.boundary.north = model.held(1);
  model.boundary.south = model.held(0);
  return model;
}

Index iterations_for(const Model& model) {
  const MediumOutcome outcome =
      solve_model(model, {.preconditioner = Preconditioner::multigrid, .xtol = 0});
  EXPECT_EQ(outcome.status, Status::converged);
  return outcome.iterations;
}

constexpr Extents cube{36, 33, 30};

TEST(MultigridIterations, OnWhiteNoiseOverSixDecades) {
  EXPECT_LE(
      iterations_for(medium_of(cube, [](Cell, int, double noise) { return std::pow(1e6, noise); })),
      30);
}

// Past the cache, where a CPU takes the finest level in tiles, on up to two ranks.
TEST(MultigridIterations, OnALargeGridOfSlabsInSeries) {
  const Extents grid{121, 99, 90};
  Model model = medium_of(grid, [](Cell at, int, double) { return at.i < 40 ? 1 : 81; });
  model.boundary.west.kind = model.boundary.east.kind = FaceKind::periodic;
  const MediumOutcome outcome =
      solve_model(model, {.preconditioner = Preconditioner::multigrid, .xtol = 0});
  EXPECT_LE(outcome.iterations, 14);
  EXPECT_NEAR(outcome.flow.north, 99 * 90 / (40 + 81 / 81.0), 1e-3);
}

TEST(MultigridIterations, NearThePercolationThreshold) {
  EXPECT_LE(
      iterations_for(medium_of(cube, [](Cell, int, double noise) { return noise < 0.33 ? 1 : 0; })),
      30);
}

TEST(MultigridIterations, WithGoodConductorsInsidePoorOnes) {
  const auto balls = [](Cell at, int, double) {
    return std::hypot(at.i % 11 - 5, at.j % 13 - 6, at.k % 9 - 4) < 3.5 ? 1e12 : 1;
  };
  Model model = medium_of(cube, balls);
  // The rounding of x in those leaves a large residual, so the error decides.
  const MediumOutcome outcome = solve_model(model);
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_LE(outcome.iterations, 30);
  EXPECT_NEAR(outcome.flow.north, -outcome.flow.south, 1e-5 * outcome.flow.north);
}

TEST(MultigridIterations, OnAGeometricallyStretchedGrid) {
  Model model = medium_of({200, 200, 1}, [](Cell, int, double) { return 1; });
  for (Index n = 0; n < 200; ++n)
    model.spacing[0][n] = model.spacing[1][199 - n] = std::pow(1.035, n);
  model.boundary.west = model.held(0.3);
  EXPECT_LE(iterations_for(model), 30);
}

TEST(MultigridIterations, WhereTheStrongAxisDiffersBetweenHalves) {
  Model model = medium_of({200, 200, 1},
                          [](Cell at, int axis, double) { return axis == at.j / 100 ? 1e4 : 1; });
  model.boundary.east = model.held(0.3);
  EXPECT_LE(iterations_for(model), 30);
  // A smooth source is harder.
  model.boundary.east = {};
  model.source = model.filled(1);
  EXPECT_LE(iterations_for(model), 30);
}

// Ranks cut it across, at places that its aggregates would otherwise span.
TEST(MultigridIterations, InALongBlockOfThinLayers) {
  Model model = medium_of({2501, 10, 10}, [](Cell at, int, double) {
    return (at.i * 7 / 2501 + at.j / 2) % 2 == 1 ? 1e4 : 1;
  });
  std::ranges::fill(model.spacing[2], 100);
  for (int face = 0; face < face_count; ++face) model.boundary[face] = model.held(0);
  model.source = model.filled(1);
  EXPECT_LE(iterations_for(model), 30);
}

TEST(MultigridIterations, InAPeriodicBoxWithBubbles) {
  Model model = medium_of(cube, [](Cell at, int, double) {
    return std::hypot(at.i % 18 - 9, at.j - 3, at.k - 27) < 7 ? 1000 : 1;
  });
  for (int face = 0; face < face_count; ++face) model.boundary[face] = {FaceKind::periodic};
  model.inflow.front() = 1;
  model.inflow[20000] = -1;
  EXPECT_LE(iterations_for(model), 20);
}

}  // namespace
}  // namespace stencilcg::test
