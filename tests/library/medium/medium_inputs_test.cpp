// The kinds of array that a medium takes, and what it refuses.

#include <cmath>

#include "support/backend.hpp"
#include "support/media.hpp"
#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

constexpr Extents small_grid{4, 5, 7};

/// This rank's part of `values`, as a View of another type and layout.
template <class T, class ViewLayout>
Kokkos::View<T***, ViewLayout, MemorySpace> converted(const Values& values) {
  const auto from =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), to_view(small_grid, values));
  Kokkos::View<T***, ViewLayout, MemorySpace> view("converted", from.extent(0), from.extent(1),
                                                   from.extent(2));
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < from.extent(0); ++i) {
    for (std::size_t j = 0; j < from.extent(1); ++j) {
      for (std::size_t k = 0; k < from.extent(2); ++k)
        host(i, j, k) = static_cast<T>(from(i, j, k));
    }
  }
  Kokkos::deep_copy(view, host);
  return view;
}

struct MediumInputs : testing::Test {
  MediumInputs() {
    model.boundary.north = model.held(1);
    model.boundary.top = model.held(0);
  }

  /// Whole numbers from 1 to 5, which change every `period` cells.
  static Values pattern(Index period) {
    Values values;
    for (Index n = 0; n < small_grid.cells(); ++n) values.push_back(1 + n / period * 3 % 11 % 5);
    return values;
  }

  void expect_right_with(const CellValues& conductivity) const {
    Medium medium = to_medium(model);
    medium.conductivity = conductivity;
    MediumSolver<double> solver(ExecutionSpace(), Grid(small_grid, world()), medium);
    expect_answer(solve_from(solver, model.x0), exact_answer(model), 1e-5, 1e-5);
  }

  template <class Scalar = double>
  void expect_refusal(const std::function<void(Medium&)>& spoil, const std::string& words) const {
    Medium medium = to_medium(model);
    spoil(medium);
    expect_input_error(
        [&] {
          MediumSolver<Scalar> solver(ExecutionSpace(), Grid(small_grid, world()), medium);
          solve_from(solver, model.x0);
        },
        words);
  }

  /// `usual` but for cells (2, 3, 4) and (3, 0, 0).
  [[nodiscard]] auto with_odd(double odd, double usual = 1) const {
    Values values = model.filled(usual);
    values[(2 * 5 + 3) * 7 + 4] = values[3 * 5 * 7] = odd;
    return to_view(small_grid, values);
  }

  Model model{small_grid};
};

TEST_F(MediumInputs, MayHaveAnyTypeAndLayout) {
  using Kokkos::LayoutLeft, Kokkos::LayoutRight;
  const Values values = pattern(1);
  model.conductivity.fill(values);
  expect_right_with(converted<float, LayoutLeft>(values));
  expect_right_with(converted<double, LayoutLeft>(values));
  expect_right_with(converted<std::uint8_t, LayoutRight>(values));
  expect_right_with(converted<std::int16_t, LayoutLeft>(values));
  expect_right_with(converted<std::uint32_t, LayoutRight>(values));
  expect_right_with(converted<std::int64_t, LayoutRight>(values));

  Values upside_down = values;
  for (auto column = upside_down.begin(); column != upside_down.end(); column += 7) {
    std::reverse(column, column + 7);
  }
  StridedArray backward = CellValues(converted<int, LayoutRight>(upside_down)).array().value();
  if (backward.data != nullptr) backward.data = static_cast<const int*>(backward.data) + 6;
  backward.strides[2] = -1;
  expect_right_with(CellValues(backward));
}

TEST_F(MediumInputs, MayHoldForEveryLayer) {
  model.conductivity.fill(pattern(7));
  expect_right_with(Kokkos::subview(to_view(small_grid, pattern(7)), Kokkos::ALL, Kokkos::ALL, 3));
}

TEST_F(MediumInputs, MayBeATableByLabel) {
  const CellValues::Table table{{-3, 9}, {1, 0.5}, {2, 40}, {3, 2}, {4, 0.1}, {5, 7}, {900, -1}};
  Values values = pattern(2);
  for (double& value : values) value = table.at(static_cast<Index>(value));
  model.conductivity.fill(values);
  expect_right_with({converted<std::uint16_t, Kokkos::LayoutRight>(pattern(2)), table});
}

TEST_F(MediumInputs, NameTheKeyAndTheFirstCellOfABadValue) {
  const std::string where = " in cell (2, 3, 4), but must be finite";
  expect_refusal([&](Medium& m) { m.conductivity = with_odd(-2); }, "conductivity is -2" + where);
  expect_refusal(
      [&](Medium& m) {
        m.conductivity = {1, with_odd(NAN), 1};
      },
      "conductivity along j is nan" + where);
  expect_refusal([&](Medium& m) { m.reaction = with_odd(-0.1); }, "reaction is -0.1" + where);
  expect_refusal([&](Medium& m) { m.source = with_odd(HUGE_VAL); }, "source is inf" + where);
  expect_refusal([&](Medium& m) { m.inflow = with_odd(NAN); }, "inflow is nan" + where);
  expect_refusal([&](Medium& m) { m.fixed = with_odd(NAN, 0); }, "fixed is nan" + where);
  expect_refusal([&](Medium& m) { m.time_step = 1, m.capacity = with_odd(-1); },
                 "capacity is -1" + where);
  expect_refusal(
      [&](Medium& m) {
        m.conductivity = {{with_odd(85), {{1, 1.0}}}, 1, 1};
      },
      "has no value for label 85, which is in cell (2, 3, 4)");
  expect_refusal(
      [&](Medium& m) {
        m.reaction = {with_odd(2), {{1, 1.0}, {2, -5.0}}};
      },
      "reaction is -5 for label 2");
}

TEST_F(MediumInputs, NameAFirstGuessThatIsNotFinite) {
  const auto expect_refusals = [&](const std::string& words) {
    expect_refusal([](Medium&) {}, words);
    expect_refusal<float>([](Medium& m) { m.time_step = 1; }, words);
    expect_refusal([&](Medium& m) { m.fixed = with_odd(1, 0); }, words);
    // Nothing drives a flow.
    expect_refusal([](Medium& m) { m.boundary = {}; }, words);
    expect_refusal([](Medium& m) { m.boundary = {.top = Face::held(0.0)}; }, words);
    expect_refusal([](Medium& m) { m.boundary = {}, m.time_step = 1; }, words);
  };
  model.x0[(2 * 5 + 3) * 7 + 4] = HUGE_VAL;
  expect_refusals("x0 is inf in cell (2, 3, 4)");
  model.x0[8] = NAN;
  expect_refusals("x0 is nan in cell (0, 1, 1)");
}

TEST_F(MediumInputs, NameABadFaceOrSpacing) {
  expect_refusal([](Medium& m) { m.boundary.west = Face::periodic(); },
                 "boundary.west is periodic, so boundary.east must be too");
  expect_refusal([](Medium& m) { m.boundary.east = Face::film(-1, 0); },
                 "boundary.east.transfer is -1");
  expect_refusal([](Medium& m) { m.boundary.east = Face::film(1, NAN); },
                 "boundary.east.ambient is nan");
  expect_refusal([&](Medium& m) { m.boundary.top = Face::held(with_odd(1)); },
                 "boundary.top has the shape");
  expect_refusal([](Medium& m) { m.source = Kokkos::View<int**, MemorySpace>("wide", 4, 6); },
                 "source has the shape (4, 6), but must have");
  expect_refusal(
      [](Medium& m) {
        m.spacing = {1, {1, 2}, 1};
      },
      "spacing along j has 2 values, but the grid has 5");
  expect_refusal([](Medium& m) { m.spacing = {1, 1, 0}; }, "spacing along k holds 0");
  expect_refusal([](Medium& m) { m.time_step = 0; }, "the time step is 0");
  expect_refusal([](Medium& m) { m.conductivity = 0; }, "conductivity is 0 in every cell");
  expect_refusal([](Medium& m) { m.boundary = {}, m.source = 1; }, "net source of 140");
}

TEST_F(MediumInputs, AreRefusedIfThePrecisionCannotHoldThem) {
  expect_refusal<float>([&](Medium& m) { m.conductivity = with_odd(1e-50); },
                        "conductivity is 1e-50 in cell (2, 3, 4)");
  expect_refusal<float>([&](Medium& m) { m.conductivity = with_odd(1e-30), m.spacing = 1e-20; },
                        "too small for f32");
  expect_refusal<float>([](Medium& m) { m.conductivity = 1e30, m.spacing = 1e20; },
                        "too large for f32");
  expect_refusal<float>([](Medium& m) { m.source = 1e39; }, "too large for f32");
  expect_refusal<float>([](Medium& m) { m.boundary.top.value = 3e38; }, "too large for f32");
}

TEST_F(MediumInputs, MayBeVeryLargeOrSmall) {
  model.conductivity.fill(pattern(1));
  const Values expected = exact_answer(model).x;
  for (const double scale : {1e-200, 1e200}) {
    model.conductivity.fill(scaled(pattern(1), scale));
    EXPECT_LE(largest_difference(solve_model(model).x, expected), 1e-5) << scale;
  }
}

TEST_F(MediumInputs, LeaveASolverUsableOnlyAfterAGoodUpdate) {
  const ExecutionSpace space;
  auto solver = solver_for<double>(model);
  Medium medium = to_medium(model);
  medium.boundary.west = medium.boundary.east = Face::periodic();
  expect_input_error([&] { solver.set_sources(medium); }, "boundary.west is of another kind");
  expect_input_error([&] { solver.update(space, medium); }, "which faces are periodic");
  expect_input_error([&] { solver.update(space, {.conductivity = with_odd(-1)}); }, "is -1");
  expect_input_error([&] { solver.solve(space); }, "the last update failed");
  solver.update(space, to_medium(model));
  expect_answer(solve_from(solver, model.x0), exact_answer(model), 1e-5, 1e-5);
}

}  // namespace
}  // namespace stencilcg::test
