// modal and fourier on bodies with real faces and layers, against solutions that are known.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../support/solve.hpp"
#include "../support/tool_callbacks.hpp"
#include "body.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/separable/costs.hpp"
#include "stencilcg/solver.hpp"

namespace stencilcg::test {
namespace {

using Ends = std::array<double, 2>;
constexpr Ends sealed{Body::insulated, Body::insulated};
constexpr Ends held{Body::held, Body::held};
constexpr Ends ring{Body::periodic, Body::periodic};
constexpr Ends held_once{Body::insulated, Body::held};
constexpr Ends two_films{0.7, 40};
constexpr std::array all_ends{sealed, held, ring, held_once, two_films, Ends{1e-3, 1e-3}};

Index place_along(const Cell& cell, int axis) {
  return std::array{cell.i, cell.j, cell.k}.at(axis);
}

/// From 1 to `contrast`, with no pattern.
double rough(Index n, double contrast) {
  return std::pow(contrast, std::abs(std::sin(static_cast<double>(n * n + 3 * n + 1))));
}

double rough_plane(const Cell& cell) { return rough(cell.i / 3 * 17 + cell.j / 4, 30); }

Body with_uneven(Body body, int uneven_axis) {
  body.width = [=](int axis, Index n) { return axis == uneven_axis ? rough(n, 4) : 1.5; };
  return body;
}

template <class Scalar>
Field<Scalar> field_on(const Grid& grid, const Values& values) {
  Field<Scalar> field(ExecutionSpace(), "stencilcg::test::field", grid);
  Kokkos::deep_copy(field.cells(), to_field<Scalar>(grid.whole(), values).cells());
  return field;
}

/// Solves for the right-hand side of a random x, and expects that x back, or for a singular body
/// the same but for a constant.
template <class Scalar>
SolveResult expect_recovered(const Body& body, Solver<Scalar>& solver, const Grid& grid,
                             double tolerance) {
  SCOPED_TRACE(testing::Message() << body.grid << testing::PrintToString(body.faces));
  const ExecutionSpace space;
  const Values expected = random_values(body.grid.cells(), 1);
  Values guess(expected.size());
  if (body.fixed)
    std::ranges::transform(body.tabulate(body.fixed), expected, guess.begin(), std::multiplies());
  auto x = field_on<Scalar>(grid, guess);
  SolveResult result = solver.solve(space, field_on<Scalar>(grid, body.product(expected)), x);
  EXPECT_EQ(result.status, Status::converged);

  auto plain = to_field<Scalar>(body.grid, guess);
  Kokkos::deep_copy(plain.cells(), x.cells());
  Values actual = to_values(plain);
  const Values error = combination(-1, expected, 1, actual);
  const double offset = std::reduce(error.begin(), error.end()) / static_cast<double>(error.size());
  if (body.singular()) actual = combination(-offset, Values(actual.size(), 1), 1, actual);
  EXPECT_LE(worst_error(actual, expected), tolerance);
  return result;
}

template <class Scalar>
SolveResult solve_body(const Body& body, Preconditioner kind, double rtol, double tolerance) {
  const auto a = body.to_operator<Scalar>();
  Solver<Scalar> solver(ExecutionSpace(), a, {.preconditioner = kind, .rtol = rtol});
  return expect_recovered(body, solver, a.grid(), tolerance);
}

template <class Scalar>
struct Separable : testing::Test {
  static constexpr bool f32 = std::is_same_v<Scalar, float>;

  static void expect_direct(const Body& body) {
    if (body.grid.zdim == 1 && !world().alone()) return;
    const double rtol = f32 ? 2e-5 : 1e-11;
    const SolveResult result =
        solve_body<Scalar>(body, Preconditioner::fourier, rtol, f32 ? 1e-2 : 1e-9);
    // Further solves may be needed to confirm the error.
    EXPECT_LE(result.iterations, 3);
    EXPECT_TRUE(result.iterations == 0 || result.history[1] <= rtol * result.rhs_norm)
        << body.grid << testing::PrintToString(body.faces);
  }

  static void expect_modal(const Body& body) {
    const SolveResult result =
        solve_body<Scalar>(body, Preconditioner::modal, f32 ? 1e-5 : 1e-11, f32 ? 1e-2 : 1e-7);
    EXPECT_LE(result.iterations, 30) << body.grid << testing::PrintToString(body.faces);
  }

  static separable::Structure structure_of(const Body& body) {
    return separable::find_structure(ExecutionSpace(), body.to_operator<Scalar>());
  }
};
TYPED_TEST_SUITE(Separable, Precisions);

TYPED_TEST(Separable, UniformBodiesWithAnyFacesAreSolvedDirectly) {
  for (const Ends& i : all_ends) {
    for (const Ends& j : all_ends) {
      for (const Ends& k : all_ends) this->expect_direct({{7, 6, 11}, {i, j, k}});
    }
  }
}

TYPED_TEST(Separable, BodiesOfAnyShapeAreSolvedDirectly) {
  for (const Extents& grid : {Extents{1, 1, 9},
                              {2, 2, 2},
                              {3, 1, 4},
                              {1, 40, 1},
                              {33, 17, 1},
                              {17, 18, 3},
                              {16, 49, 32},
                              {70, 67, 6},
                              {9, 8, 131}}) {
    for (const Ends& ends : all_ends) {
      this->expect_direct({grid, {ends, ends, ends}});
      this->expect_direct({.grid = grid, .faces = {ends, ring, sealed}, .reaction = 0.5});
    }
  }
}

TYPED_TEST(Separable, AStretchedAxisIsSolvedDirectly) {
  for (const int axis : {0, 1, 2}) {
    for (const Ends& ends : all_ends) {
      Body channel{{20, 19, 21}, {ring, ring, ring}};
      channel.faces.at(axis) = ends;
      this->expect_direct(with_uneven(channel, axis));
      // Fine at both walls, and so its own mirror image.
      channel.width = [&](int which, Index n) {
        const Index last = place_along({19, 18, 20}, axis);
        return which == axis ? std::pow(1.2, std::min(n, last - n)) : 2.0;
      };
      this->expect_direct(channel);
    }
  }
}

TYPED_TEST(Separable, AStackOfLayersAlongAnyAxisIsSolvedDirectly) {
  for (const int axis : {0, 1, 2}) {
    for (const Ends& ends : all_ends) {
      for (const double reaction : {0.0, 0.1}) {
        Body stack{.grid = {18, 23, 26}, .faces = {sealed, sealed, sealed}, .reaction = reaction};
        stack.faces.at(axis) = ends;
        stack.faces.at((axis + 1) % 3) = reaction > 0 ? held_once : ring;
        stack.conductivity = [&](const Cell& cell) {
          return rough(place_along(cell, axis) / 3, 100);
        };
        this->expect_direct(with_uneven(stack, axis));
      }
    }
  }
}

// Equal conductors between insulators have eigenvalues that are tiny and all but equal.
TEST(SeparableStack, OfGreatContrastIsSolved) {
  for (const int axis : {0, 1, 2}) {
    Body stack{{24, 24, 24}, {sealed, sealed, sealed}};
    stack.faces.at(axis) = held;
    stack.conductivity = [&](const Cell& cell) {
      return place_along(cell, axis) / 4 % 2 == 0 ? 1e-8 : 1;
    };
    EXPECT_LE(solve_body<double>(stack, Preconditioner::fourier, 1e-13, 1e-6).iterations, 3);
  }
}

TYPED_TEST(Separable, APlaneTimesAProfileIsSolvedByModes) {
  for (const Extents& grid : {Extents{45, 38, 17}, {9, 40, 3}, {50, 41, 1}}) {
    for (const Ends& sides : {sealed, held_once}) {
      for (const Ends& ends : {sealed, held, ring, held_once}) {
        Body aquifer{grid, {sides, sealed, ends}, rough_plane};
        this->expect_modal(aquifer);
        aquifer.conductivity = [](const Cell& cell) {
          return rough_plane(cell) * rough(cell.k, 10);
        };
        this->expect_modal(with_uneven(aquifer, 2));
      }
    }
  }
}

TYPED_TEST(Separable, ModesAllowWholeColumnsToBeFixedOrOut) {
  Body aquifer{{40, 36, 12}, {sealed, sealed, sealed}};
  const auto is_out = [](const Cell& cell) { return std::hypot(cell.i - 20, cell.j - 18) < 5; };
  aquifer.conductivity = [&](const Cell& cell) { return is_out(cell) ? 0 : rough_plane(cell); };
  aquifer.fixed = [&](const Cell& cell) { return is_out(cell) || (cell.i == 3 && cell.j == 30); };
  this->expect_modal(with_uneven(aquifer, 2));
}

// The stored diagonals lose the weak links altogether.
TEST(SeparableBodies, OfGreatContrastNeverSeemIndefiniteInSinglePrecision) {
  const ExecutionSpace space;
  for (const double contrast : {1e6, 1e8, 1e10}) {
    Body body{{70, 60, 8}, {sealed, sealed, sealed}};
    body.conductivity = [&](const Cell& cell) {
      return rough(cell.i / 5 * 17 + cell.j / 6, contrast);
    };
    const auto a = body.to_operator<float>();
    Field<float> x(space, "stencilcg::test::x", a.grid());
    const auto b = field_on<float>(a.grid(), body.product(random_values(body.grid.cells(), 1)));
    Solver<float> solver(space, a,
                         {.preconditioner = Preconditioner::modal, .max_iterations = 200});
    EXPECT_NE(solver.solve(space, b, x).status, Status::indefinite) << contrast;
  }
}

TYPED_TEST(Separable, OneOddCellSpoilsTheStructure) {
  for (const Cell& odd : {Cell{0, 0, 0}, {8, 7, 6}, {4, 4, 3}, {1, 6, 5}}) {
    Body body{{9, 8, 7}, {held, sealed, ring}};
    body.conductivity = [&](const Cell& cell) { return cell == odd ? 1.001 : 1; };
    EXPECT_FALSE(this->structure_of(body).layers) << to_string(odd);
    for (const Preconditioner kind : {Preconditioner::modal, Preconditioner::fourier}) {
      EXPECT_THROW(solve_body<TypeParam>(body, kind, 1, 1), InputError);
    }

    body.conductivity = [&](const Cell& cell) {
      return cell.i == odd.i && cell.j == odd.j ? 1.001 : 1;
    };
    EXPECT_TRUE(this->structure_of(body).layers) << to_string(odd);
    EXPECT_FALSE(this->structure_of(body).sum) << to_string(odd);

    body.fixed = [&](const Cell& cell) { return cell == odd; };
    EXPECT_FALSE(this->structure_of(body).layers) << to_string(odd);
  }
}

TYPED_TEST(Separable, TakeNewCoefficientsInTheMemoryThatTheyHave) {
  const ExecutionSpace space;
  for (const Preconditioner kind : {Preconditioner::modal, Preconditioner::fourier}) {
    Body body{{40, 36, 48}, {held, sealed, sealed}};
    Solver<TypeParam> solver(space, body.to_operator<TypeParam>(),
                             {.preconditioner = kind, .rtol = this->f32 ? 1e-5 : 1e-11});
    body.faces[2] = held_once;
    body.conductivity = [&](const Cell& cell) {
      return rough(cell.k, 10) * (kind == Preconditioner::modal ? rough_plane(cell) : 1);
    };
    const auto a = body.to_operator<TypeParam>();
    static std::uint64_t largest;
    largest = 0;
    {
      const ToolCallbacks callbacks;
      tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle /*space*/, const char* label,
                                           const void* /*data*/, std::uint64_t bytes) {
        const std::string_view name = label;
        if (name.starts_with("stencilcg::modal") || name.starts_with("stencilcg::fourier")) {
          largest = std::max(largest, bytes);
        }
      });
      solver.update(space, a);
    }
    EXPECT_EQ(largest, 0);
    expect_recovered(body, solver, a.grid(), this->f32 ? 1e-2 : 1e-7);
  }
}

TEST(SeparableBodies, InManyLayersAlongKAreTurned) {
  for (const Ends& ends : {held_once, sealed, ring}) {
    Body body{{7, 9, 600}, {ends == sealed ? sealed : held_once, ring, ends}};
    body.conductivity = [](const Cell& cell) { return rough(cell.k / 7, 100); };
    const auto a = body.to_operator<double>();
    const auto sum = separable::find_structure(ExecutionSpace(), a).sum;
    EXPECT_TRUE(separable::fourier_turns<double>(a.grid(), sum.value()));
    Solver<double> solver(ExecutionSpace(), a,
                          {.preconditioner = Preconditioner::fourier, .rtol = 1e-11});
    expect_recovered(body, solver, a.grid(), 1e-8);
    // From a guess, the result is added to x.
    auto x = field_on<double>(a.grid(), random_values(body.grid.cells(), 2));
    const auto b = field_on<double>(a.grid(), body.product(random_values(body.grid.cells(), 3)));
    EXPECT_LE(solver.solve(ExecutionSpace(), b, x).iterations, 2);
  }
}

TEST(SeparableBodies, AreRecognisedByAuto) {
  const auto chosen_for = [](const Body& body) {
    return Solver<double>(ExecutionSpace(), body.to_operator<double>()).options().preconditioner;
  };
  Body body = with_uneven({{48, 40, 32}, {ring, sealed, ring}}, 1);
  if (world().alone() || !on_gpu) {
    EXPECT_EQ(chosen_for(body), Preconditioner::fourier);
  }
  body.conductivity = rough_plane;
  EXPECT_EQ(chosen_for(body), Preconditioner::multigrid);
  body.faces[0] = held;
  EXPECT_EQ(chosen_for(body), Preconditioner::modal);
  body.conductivity = [](const Cell& cell) { return rough(cell.i * cell.k, 10); };
  EXPECT_EQ(chosen_for(body), Preconditioner::multigrid);
}

// By symmetry, the most that a unit residual can do in a cell is the norm of that cell's response.
TEST(SeparableBodies, BoundTheErrorByTheResidual) {
  const ExecutionSpace space;
  for (const Ends& ends : all_ends) {
    const Body body = with_uneven({{2, 1, 40}, {sealed, sealed, ends}}, 2);
    const auto a = body.to_operator<double>();
    Solver<double> solver(space, a, {.preconditioner = Preconditioner::fourier});
    double greatest = 0;
    for (const Index cell : {0, 20, 39}) {
      Values source(80, body.singular() ? -1.0 / 80 : 0);
      source[cell] += 1;
      Field<double> x(space, "stencilcg::test::x", a.grid());
      solver.solve(space, field_on<double>(a.grid(), source), x);
      greatest = std::max(greatest, norm(space, x));
    }
    const double bound = separable::find_structure(space, a).sum.value().inverse_norm;
    EXPECT_GE(bound, greatest);
    EXPECT_LE(bound, 20 * greatest);
  }
}

// A film's conductance is not in proportion to the conductivity under it.
TYPED_TEST(Separable, AFilmOverARoughPlaneDoesNotFactor) {
  EXPECT_FALSE(this->structure_of({{9, 8, 7}, {sealed, sealed, two_films}, rough_plane}).layers);
}

}  // namespace
}  // namespace stencilcg::test
