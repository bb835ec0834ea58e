// Media whose answers are known in closed form.

#include <cmath>
#include <numbers>

#include "support/backend.hpp"
#include "support/media.hpp"
#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

using std::numbers::pi;

constexpr std::array<std::array<Slot, 2>, 3> ends_of{{{north, south}, {west, east}, {bottom, top}}};

Index place_along(const Extents& grid, int axis, Index n) {
  return std::array{n / grid.zdim / grid.width, n / grid.zdim % grid.width, n % grid.zdim}.at(axis);
}

void hold_ends(Model& model, int axis, double low, double high) {
  model.boundary[ends_of.at(axis)[0]] = model.held(low);
  model.boundary[ends_of.at(axis)[1]] = model.held(high);
}

TEST(MediumLayers, AddUpInSeriesAndInParallel) {
  const Values thickness{1, 0.5, 2, 4, 0.25, 1, 3};
  const Values conductivity{1, 400, 0.02, 7, 1e3, 0.5, 30};
  double length = 0;
  double resistance = 0;
  double conductance = 0;
  for (std::size_t n = 0; n < thickness.size(); ++n) {
    length += thickness[n];
    resistance += thickness[n] / conductivity[n];
    conductance += thickness[n] * conductivity[n];
  }
  for (int pair = 0; pair < 9; ++pair) {
    SCOPED_TRACE(pair);
    const int stack = pair / 3;
    const int flow = pair % 3;
    Model model{{7, 7, 7}};
    model.spacing.at(stack) = thickness;
    Values cells;
    for (Index n = 0; n < 343; ++n)
      cells.push_back(conductivity[place_along(model.grid, stack, n)]);
    model.conductivity.fill(cells);
    hold_ends(model, flow, 101, 100);
    const MediumOutcome outcome = solve_model(model);
    const double expected = stack == flow ? length / resistance : conductance / length;
    EXPECT_NEAR(outcome.effective_conductivity.value_or(0) / expected, 1, 1e-9);
    const double area_over_length = stack == flow ? 49 / length : length;
    EXPECT_NEAR(outcome.flow[ends_of.at(flow)[0]] / (expected * area_over_length), 1, 1e-5);
    EXPECT_FALSE(outcome.tortuosity);
  }
}

/// A channel along i that makes a detour of two cells, beside a closed pore.
Model channel() {
  Model model{{5, 4, 1}};
  model.conductivity.fill({3, 0, 0, 0,  //
                           3, 3, 0, 3,  //
                           0, 3, 0, 0,  //
                           3, 3, 0, 0,  //
                           3, 0, 0, 0});
  hold_ends(model, 0, 1, 0);
  return model;
}

TEST(MediumPores, CountClosedOnesInTheTortuosity) {
  const MediumOutcome outcome = solve_model(channel());
  const double effective = 3.0 / 7 * 5 / 4;
  EXPECT_NEAR(outcome.effective_conductivity.value_or(0), effective, 1e-12);
  EXPECT_NEAR(outcome.tortuosity.value_or(0), 3 * (8.0 / 20) / effective, 1e-12);
  EXPECT_EQ(outcome.floating_regions, 1);
}

TEST(MediumPores, ConductExactlyNothingWithoutAPath) {
  for (const Index cut : {0, 9}) {
    Model model = channel();
    for (Values& along : model.conductivity) along[cut] = 0;
    model.x0 = random_values(20, 1);
    const MediumOutcome outcome = solve_model(model);
    EXPECT_EQ(outcome.status, Status::converged);
    EXPECT_EQ(outcome.effective_conductivity, 0);
    EXPECT_EQ(outcome.tortuosity, HUGE_VAL);
  }
}

TEST(MediumPores, HaveNoEffectiveConductivityIfAnythingElseDrivesAFlow) {
  const std::vector<std::function<void(Model&)>> changes{
      [](Model& m) { m.inflow[4] = 1, m.inflow[5] = -1; },
      [](Model& m) { m.reaction[4] = 1; },
      [](Model& m) { m.fixed[4] = 1; },
      [](Model& m) { m.time_step = 1; },
      [](Model& m) { m.boundary.south = m.held(1); },
      [](Model& m) { m.boundary.south = m.held(1), m.conductivity[0][0] = 0; },
      [](Model& m) { m.boundary.west = m.held(1); },
      [](Model& m) {
        m.boundary.west = {FaceKind::flux, m.filled(1)};
      },
      [](Model& m) { m.conductivity[0][3] = m.boundary.north.value[3] = 3; }};
  for (const auto& change : changes) {
    Model model = channel();
    change(model);
    const MediumOutcome outcome = solve_model(model);
    EXPECT_EQ(outcome.status, Status::converged);
    EXPECT_FALSE(outcome.effective_conductivity || outcome.tortuosity) << &change - changes.data();
  }
}

/// The largest error for u = cos(2 pi s + phase) on a stretched line with such a face at each end.
double error_with_faces(FaceKind kind, int axis, Index cells) {
  const double phase = kind == FaceKind::insulated ? 0 : 0.7;
  const auto u = [&](double s) { return std::cos(2 * pi * s + phase); };
  const auto edge = [&](Index n) {
    const double s = static_cast<double>(n) / static_cast<double>(cells);
    return s + 0.05 * std::sin(2 * pi * s);
  };
  const double conductivity = 3;
  const double transfer = 5;
  Model model{{axis == 0 ? cells : 1, axis == 1 ? cells : 1, axis == 2 ? cells : 1}};
  model.conductivity.fill(model.filled(conductivity));
  model.reaction = model.filled(2);
  Values expected;
  for (Index n = 0; n < cells; ++n) {
    model.spacing.at(axis)[n] = edge(n + 1) - edge(n);
    expected.push_back(u((edge(n) + edge(n + 1)) / 2));
    model.source[n] = (4 * pi * pi * conductivity + 2) * expected.back();
  }
  for (const int end : {0, 1}) {
    const double inward = (end == 0 ? 1 : -1) * conductivity * 2 * pi * std::sin(phase);
    const double value = kind == FaceKind::flux   ? inward
                         : kind == FaceKind::film ? u(end) + inward / transfer
                                                  : u(end);
    model.boundary[ends_of.at(axis).at(end)] = {kind, model.filled(value), model.filled(transfer)};
  }
  return largest_difference(solve_model(model).x, expected);
}

TEST(MediumFaces, AreOfSecondOrder) {
  using enum FaceKind;
  for (const FaceKind kind : {insulated, periodic, held, flux, film}) {
    for (int axis = 0; axis < 3; ++axis) {
      const double order =
          std::log2(error_with_faces(kind, axis, 32) / error_with_faces(kind, axis, 64));
      EXPECT_NEAR(order, 2, 0.05) << "kind " << static_cast<int>(kind) << ", axis " << axis;
    }
  }
}

TEST(MediumFaces, MayCancelASourceInEachCell) {
  Model model{{3, 4, 1}};
  model.spacing = {Values(3, 0.7), Values(4, 1.3), Values{0.3}};
  model.source = model.filled(0.1);
  model.boundary.top = {FaceKind::flux, model.filled(-0.03)};
  model.x0 = model.filled(5);
  EXPECT_LE(largest_difference(solve_model<double>(model).x, model.x0), 1e-14);
  EXPECT_LE(largest_difference(solve_model<float>(model).x, model.x0), 1e-6);
}

TEST(MediumSpectrum, IsThatOfItsWaves) {
  // Held along i, periodic along j and k; by cell, and in layers.
  for (const Index zdim : {2, 8}) {
    Model model{{5, 6, zdim}};
    model.boundary = PerFace<FaceModel>::all({FaceKind::periodic});
    hold_ends(model, 0, 0, 0);
    const Spectrum found =
        extreme_eigenvalues(ExecutionSpace(), solver_for<double>(model).system());
    EXPECT_NEAR(found.min / (2 - 2 * std::cos(pi / 5)), 1, 1e-4);
    EXPECT_NEAR(found.max / 12, 1, 1e-4);
  }
}

// The drop in each good conductor is far below the rounding of the held values.
TEST(MediumFlows, AreRightAtGoodConductorsThatAreHeldOrFixed) {
  constexpr double barrier = 0x1p-40;
  Model model{{3, 21, 2}};
  for (Index n = 0; n < model.grid.cells(); ++n) {
    const Index j = n / 2 % 21;
    for (Values& along : model.conductivity) along[n] = j == 10 ? barrier : 1;
    model.fixed[n] = j == 20 ? 1 : 0;
  }
  model.x0 = model.filled(100);
  model.boundary.west = model.held(101);
  const double flow = 6 / (1 / barrier + 19.5);
  for (const MediumOutcome& outcome : {solve_model<float>(model), solve_model<double>(model)}) {
    EXPECT_EQ(outcome.status, Status::converged);
    EXPECT_NEAR(outcome.flow.west / flow, 1, 1e-3);
    EXPECT_NEAR(outcome.flow.fixed / flow, -1, 1e-3);
  }
}

TEST(MediumWithoutSources, PassesValidationAtTheMeanOfItsGuess) {
  Model model{{3, 5, 7}};
  model.x0 = random_values(model.grid.cells(), 1);
  model.conductivity.fill(combination(1, model.x0, 2, model.filled(1)));
  auto solver = solver_for<double>(model);
  const MediumOutcome outcome = solve_from(solver, model.x0, true);
  EXPECT_LE(largest_difference(outcome.x, exact_answer(model).x), 1e-14);
  for (const Check& check : outcome.checks) EXPECT_TRUE(check.passed) << check.name;
}

}  // namespace
}  // namespace stencilcg::test
