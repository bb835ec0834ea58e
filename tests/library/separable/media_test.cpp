// The transforms on media as MediumSolver stores them, against direct solves.

#include "../support/media.hpp"

#include <cmath>

#include "../support/backend.hpp"
#include "stencilcg/grid/box.hpp"

namespace stencilcg::test {
namespace {

constexpr Extents aquifer_grid{14, 12, 9};

/// A (height, width) View, which holds for every k.
Kokkos::View<double**, MemorySpace> plane_of(double (*function)(Index i, Index j)) {
  Kokkos::View<double**, MemorySpace> plane("stencilcg::test::plane", aquifer_grid.height,
                                            aquifer_grid.width);
  const auto host = Kokkos::create_mirror_view(plane);
  for (Index n = 0; n < aquifer_grid.columns(); ++n) {
    const auto [i, j] = Patch::whole(aquifer_grid).column(n);
    host(i, j) = function(i, j);
  }
  Kokkos::deep_copy(plane, host);
  return plane;
}

double patchy(Index i, Index j) { return std::exp(2 * std::sin(static_cast<double>(i * j))); }

/// With two wells that cancel, and uneven layers.
Medium aquifer(const Face& bottom, const Face& top) {
  Medium medium;
  medium.spacing = {10.0, 20.0, Widths{1, 2, 4, 3, 1, 1, 5, 2, 8}};
  medium.inflow = plane_of([](Index i, Index j) {
    return i == 2 && j == 3 ? 1.0 : i == 11 && j == 7 ? -1.0 : 0.0;
  });
  medium.boundary.bottom = bottom;
  medium.boundary.top = top;
  return medium;
}

void expect_as_cholesky(const Medium& medium, Preconditioner kind) {
  const ExecutionSpace space;
  const auto solution = [&](const SolverOptions& options) {
    MediumSolver<double> solver(space, aquifer_grid, medium, options);
    EXPECT_EQ(solver.solve(space).status, Status::converged);
    Field<double> plain(space, "stencilcg::test::x", aquifer_grid);
    Kokkos::deep_copy(plain.cells(), solver.x().cells());
    return to_values(plain);
  };
  EXPECT_LE(worst_error(solution({.preconditioner = kind, .rtol = 1e-11}),
                        solution({.method = stencilcg::Method::cholesky})),
            1e-8);
}

TEST(Aquifer, IsSolvedByTheTransformsWhateverItsEnds) {
  for (Medium medium :
       {aquifer(Face::insulated(), Face::insulated()), aquifer(Face::flux(0.01), Face::held(3.0)),
        aquifer(Face::held(1.0), Face::held(3.0))}) {
    expect_as_cholesky(medium, Preconditioner::fourier);
    medium.conductivity = plane_of(patchy);
    expect_as_cholesky(medium, Preconditioner::modal);
    medium.time_step = 50;
    medium.boundary.west = Face::film(0.3, 2.0);
    expect_as_cholesky(medium, Preconditioner::modal);
  }
}

TEST(Aquifer, UnderAFilmFactorsOnlyIfItIsUniform) {
  Medium medium = aquifer(Face::insulated(), Face::film(0.3, 2.0));
  expect_as_cholesky(medium, Preconditioner::fourier);
  medium.conductivity = plane_of(patchy);
  EXPECT_THROW(expect_as_cholesky(medium, Preconditioner::modal), InputError);
}

TEST(Aquifer, OfAnExtremeContrastIsNotJudgedByModal) {
  Model model{{9, 4, 12}};
  for (Index n = 0; n < model.grid.cells(); ++n) {
    const auto [i, j, k] = Box::whole(model.grid).cell(n);
    const double value = std::pow(patchy(i, j), 3) * (k % 2 == 0 ? 1e-4 : 1e4);
    for (Values& along : model.conductivity) along[n] = value;
  }
  model.inflow.front() = 1;
  model.inflow.back() = -1;
  const auto outcome = solve_model<float>(model, {.preconditioner = Preconditioner::modal});
  const Values exact = exact_answer(model).x;
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_LE(largest_difference(outcome.x, exact), 1e-2 * spread_of(exact));
}

TEST(Aquifer, KeepsItsHeatInAVeryLongStep) {
  Model model{{3, 12, 12}};
  model.source = random_values(model.grid.cells(), 4);
  model.x0 = random_values(model.grid.cells(), 5);
  model.source = combination(1e-9, model.source, 1e-9, model.filled(1));
  model.time_step = 1e8;
  const auto outcome = solve_model<float>(model, {.preconditioner = Preconditioner::modal});
  EXPECT_EQ(outcome.status, Status::converged);
  EXPECT_LE(largest_difference(outcome.x, exact_answer(model).x), 1e-5);
}

/// Plies along an axis, each with three conductivities and a capacity of its own.
Model laminate(int axis) {
  Model model{{9, 10, 11}};
  model.source = random_values(model.grid.cells(), 3);
  model.spacing.at(axis)[2] = 3;
  for (Index n = 0; n < model.grid.cells(); ++n) {
    const auto [i, j, k] = Box::whole(model.grid).cell(n);
    const auto ply = static_cast<double>(std::array{i, j, k}.at(axis));
    for (int along = 0; along < 3; ++along) {
      model.conductivity.at(along)[n] = std::exp(3 * std::sin(ply * (along + 2)));
    }
    model.capacity[n] = 2 + std::cos(ply);
  }
  return model;
}

template <class Scalar>
void expect_direct(const Model& model) {
  const bool single = std::is_same_v<Scalar, float>;
  const MediumOutcome outcome =
      solve_model<Scalar>(model, {.preconditioner = Preconditioner::fourier});
  EXPECT_LE(outcome.iterations, single ? 2 : 1);
  expect_answer(outcome, exact_answer(model), single ? 1e-4 : 1e-10, single ? 1e-3 : 1e-9);
}

TEST(Laminate, IsSolvedDirectlyAlongAnyAxis) {
  constexpr std::array low_faces{3, 0, 4};
  for (int axis = 0; axis < 3; ++axis) {
    SCOPED_TRACE(axis);
    Model model = laminate(axis);
    const int own = low_faces.at(axis);
    const int next = low_faces.at((axis + 1) % 3);
    const int last = low_faces.at((axis + 2) % 3);
    model.boundary[own] = {FaceKind::film, model.filled(2), model.filled(0.3)};
    model.boundary[next ^ 1] = model.held(1);
    model.boundary[last].kind = model.boundary[last ^ 1].kind = FaceKind::periodic;
    expect_direct<double>(model);
    expect_direct<float>(model);

    model.boundary[own].kind = model.boundary[own ^ 1].kind = FaceKind::periodic;
    model.time_step = 0.7;
    expect_direct<double>(model);

    Model closed = laminate(axis);
    closed.source = closed.filled(0);
    closed.inflow.front() = 1;
    closed.inflow.back() = -1;
    expect_direct<double>(closed);
  }
}

TEST(Laminate, WithOneOddCellDoesNotFactor) {
  for (int axis = 0; axis < 3; ++axis) {
    Model model = laminate(axis);
    model.boundary.top = model.held(0);
    model.conductivity[1][100] *= 1 + 1e-8;
    EXPECT_THROW(solver_for<double>(model, {.preconditioner = Preconditioner::fourier}),
                 InputError);
  }
}

}  // namespace
}  // namespace stencilcg::test
