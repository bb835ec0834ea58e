// "Converged" must mean that the answer is right. Each case is compared with a direct solve in
// extended precision.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <random>

#include "../support/backend.hpp"
#include "../support/media.hpp"
#include "../support/solve.hpp"
#include "stencilcg/grid/vector_operations.hpp"

namespace stencilcg::test {
namespace {

/// STENCILCG_ACCURACY_CASES asks for more.
unsigned case_count() {
  const char* const wanted = std::getenv("STENCILCG_ACCURACY_CASES");
  return wanted != nullptr ? std::stoul(wanted) : 150;
}

/// The ingredients of one hard case.
class Draw {
 public:
  explicit Draw(unsigned seed) : random_(seed) {}

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Index below(Index count) { return std::uniform_int_distribution<Index>(0, count - 1)(random_); }

  Extents grid() {
    const std::array<Extents, 6> shapes{
        {{14, 8, 7}, {40, 24, 1}, {1, 90, 1}, {100, 3, 3}, {5, 4, 3}, {20, 5, 8}}};
    return shapes.at(below(shapes.size()));
  }

  /// For each cell a share from 0 to 1 of the contrast: in bands, islands, specks or noise.
  Values pattern(const Extents& grid, bool same_along_k) {
    const Index kind = below(4);
    const Index period = 2 + below(9);
    Values shares;
    for (Index n = 0; n < grid.cells(); ++n) {
      const Index i = n / grid.zdim / grid.width;
      const Index j = n / grid.zdim % grid.width;
      const Index k = same_along_k ? 0 : n % grid.zdim;
      const bool island =
          (grid.height == 1 || i % period > 1) && j % period > 1 && (k + 2) % period > 1;
      const std::array<double, 4> choices{static_cast<double>((i + j) / period % 2),
                                          island ? 1.0 : 0.0, between(0, 1) < 0.2 ? 1.0 : 0.0,
                                          between(0, 1)};
      shares.push_back(same_along_k && n % grid.zdim > 0 ? shares.back() : choices.at(kind));
    }
    return shares;
  }

  /// Zero, the offset of the faces, or far off.
  Values guess(Index cells, double offset) {
    const Index kind = below(3);
    Values x0(cells, kind == 0 ? 0 : offset);
    for (double& value : x0)
      value = static_cast<float>(kind == 2 ? value + between(-1e3, 3e3) : value);
    return x0;
  }

 private:
  std::mt19937 random_;
};

Model hard_medium(Draw& draw) {
  Model model{draw.grid()};
  const double contrast = std::pow(10, draw.between(0, 12));
  const Values shares = draw.pattern(model.grid, draw.below(3) == 0);
  const double unit = std::pow(10, draw.between(-8, 2));
  for (Values& along : model.conductivity) {
    std::ranges::transform(shares, along.begin(),
                           [&](double share) { return unit * std::pow(contrast, share); });
  }
  const double offset = draw.below(3) == 0 ? 0 : std::round(std::pow(10, draw.between(0, 6)));
  model.boundary.west = model.held(offset + 1);
  model.boundary.east = draw.below(2) == 0
                            ? model.held(offset)
                            : FaceModel{FaceKind::film, model.filled(offset), model.filled(unit)};
  if (draw.below(2) == 0) model.source = model.filled(unit * std::pow(10, draw.between(-4, -1)));
  if (draw.below(3) == 0) {
    const Index penalised = draw.below(model.grid.cells());
    model.reaction[penalised] = std::ldexp(1.0, std::ilogb(unit) + 60);
    model.source[penalised] = model.reaction[penalised] * (offset + 0.5);
  }
  model.x0 = draw.guess(model.grid.cells(), offset);
  return model;
}

Model hard_step(Draw& draw) {
  Model model = hard_medium(draw);
  if (draw.below(2) == 0) model.boundary.west = model.boundary.east = {};
  model.time_step = std::pow(10, draw.between(-3, 5)) / std::ranges::min(model.conductivity[0]);
  return model;
}

/// One body or many pores, with pairs of wells that cancel exactly.
Model sealed_medium(Draw& draw) {
  Model model = hard_medium(draw);
  const double unit = std::ldexp(1.0, std::ilogb(std::ranges::min(model.conductivity[0])));
  model.boundary = {};
  model.source = model.reaction = model.filled(0);
  const double porosity = draw.below(2) == 0 ? 1 : draw.between(0.1, 0.7);
  for (Index n = 1; n < model.grid.cells(); ++n) {
    if (draw.between(0, 1) < porosity) continue;
    for (Values& along : model.conductivity) along[n] = 0;
  }
  for (const std::vector<Index>& region : network_of(model).floating_regions()) {
    for (int pair = 0; pair < 3; ++pair) {
      const double rate = unit * static_cast<double>(1 + draw.below(1000));
      model.inflow[region[draw.below(std::ssize(region))]] += rate;
      model.inflow[region[draw.below(std::ssize(region))]] -= rate;
    }
  }
  return model;
}

/// It has the same flows through its faces, which extended precision can then resolve.
Model without_offset(Model model) {
  const double offset = model.boundary.east.value[0];
  for (FaceModel* face : {&model.boundary.west, &model.boundary.east}) {
    for (double& value : face->value) value -= offset;
  }
  model.source = combination(1, model.source, -offset, model.reaction);
  return model;
}

/// With links that are powers of two, so that each precision holds the stencil exactly.
Network hard_network(Draw& draw, int most_bits, bool same_along_k) {
  Network network(draw.grid(), {});
  const Values shares = draw.pattern(network.grid, same_along_k);
  const double bits = draw.between(0, most_bits);
  const auto conductance = [&](Index n) {
    return std::ldexp(1.0, static_cast<int>(bits * shares[n]));
  };
  const double offset = draw.below(3) == 0 ? 0 : std::ldexp(1.0, static_cast<int>(draw.below(20)));
  const bool arches = same_along_k && draw.below(2) == 0;
  for (Index n = 0; n < network.size(); ++n) {
    for (int axis = 0; axis < (arches || !same_along_k ? 3 : 2); ++axis) {
      const auto next = network.next(n, axis);
      if (next) network.links.at(axis)[n] = std::min(conductance(n), conductance(*next));
    }
    const Cell cell = network.cell(n);
    const int ends = (cell.k == 0 ? 1 : 0) + (cell.k == network.grid.zdim - 1 ? 1 : 0);
    network.ground[n] = (cell.j == 0 ? conductance(n) : 0) + (arches ? ends * conductance(n) : 0);
    network.b[n] = static_cast<float>(network.ground[n] * offset + 0x1p-6);
  }
  return network;
}

template <class Scalar>
StencilOperator<Scalar> operator_of_network(const Network& network, bool same_along_k) {
  const auto [height, width, zdim] = network.grid;
  const std::array<Index, 3> strides{width * zdim, zdim, 1};
  std::array<Values, 7> slots;
  for (Index n = 0; n < network.size(); ++n) {
    const Cell cell = network.cell(n);
    const auto forth = [&](int axis) { return static_cast<double>(network.links.at(axis)[n]); };
    const auto back = [&](int axis, Index index) {
      return index == 0 ? 0 : static_cast<double>(network.links.at(axis)[n - strides.at(axis)]);
    };
    std::array links{back(1, cell.j), forth(1),        forth(0),
                     back(0, cell.i), back(2, cell.k), forth(2)};
    slots[centre].push_back(
        std::accumulate(links.begin(), links.end(), static_cast<double>(network.ground[n])));
    // Couplings to the outside are not in the matrix, and these make the column uniform.
    if (same_along_k) links[bottom] = links[top] = std::max(links[bottom], links[top]);
    for (int slot = 0; slot < centre; ++slot) slots.at(slot).push_back(-links.at(slot));
  }
  return stencil_from_slots<Scalar>(
      ExecutionSpace(), {network.grid, world()}, [&](int slot, Field<double>& values) {
        axpby(ExecutionSpace(), 1, to_field<double>(network.grid, slots.at(slot)), 0, values);
      });
}

template <class Scalar>
void expect_within_promise(const Values& x, const Values& exact, double spread,
                           double least_size = 0) {
  const double xtol = std::is_same_v<Scalar, float> ? 1e-3 : 1e-6;
  const double size = std::max(largest_difference(exact, Values(exact.size())), least_size);
  EXPECT_LE(largest_difference(x, exact),
            10 * xtol * spread + 32 * std::numeric_limits<Scalar>::epsilon() * size);
}

template <class Scalar>
struct Accuracy : testing::Test {};
TYPED_TEST_SUITE(Accuracy, Precisions);

/// Solves the model that `make` gives for each seed, and calls `check(model, outcome)` if that
/// converges. All must in f64.
template <class Scalar>
void for_each_medium(const std::function<Model(Draw&)>& make,
                     const std::function<void(const Model&, const MediumOutcome&)>& check) {
  unsigned converged = 0;
  for (unsigned seed = 0; seed < case_count(); ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    const Model model = make(draw);
    const MediumOutcome outcome = solve_model<Scalar>(model, {.max_iterations = 500});
    if (std::is_same_v<Scalar, double>) {
      EXPECT_EQ(outcome.status, Status::converged);
    }
    if (outcome.status != Status::converged) continue;
    ++converged;
    check(model, outcome);
  }
  EXPECT_GE(converged, case_count() * 3 / 4);
}

TYPED_TEST(Accuracy, OfMedia) {
  for_each_medium<TypeParam>(hard_medium, [](const Model& model, const MediumOutcome& outcome) {
    const Values exact = exact_answer(model).x;
    const Flows flow = exact_answer(without_offset(model)).flow;
    const double largest = std::max({std::abs(flow.west), std::abs(flow.east), flow.sources});
    EXPECT_NEAR(outcome.flow.west, flow.west,
                (std::is_same_v<TypeParam, float> ? 2e-2 : 1e-3) * largest);
    if (outcome.effective_conductivity) {
      const auto [height, width, zdim] = model.grid;
      EXPECT_NEAR(*outcome.effective_conductivity * static_cast<double>(height * zdim) /
                      static_cast<double>(width),
                  flow.west, (std::is_same_v<TypeParam, float> ? 1e-2 : 1e-5) * flow.west);
    }
    Values with_given = exact;
    with_given.insert(with_given.end(),
                      {model.boundary.west.value[0], model.boundary.east.value[0]});
    expect_within_promise<TypeParam>(outcome.x, exact, spread_of(with_given));
  });
}

TYPED_TEST(Accuracy, OfFloatingRegions) {
  for_each_medium<TypeParam>(sealed_medium, [](const Model& model, const MediumOutcome& outcome) {
    const Values exact = exact_answer(model).x;
    expect_within_promise<TypeParam>(outcome.x, exact, spread_of(exact));
  });
}

TYPED_TEST(Accuracy, OfTimeSteps) {
  for_each_medium<TypeParam>(hard_step, [](const Model& model, const MediumOutcome& outcome) {
    const Values exact = exact_answer(model).x;
    Values change = combination(1, exact, -1, model.x0);
    const double largest_change = largest_difference(change, model.filled(0));
    change.push_back(0);
    Values with_given = exact;
    for (const FaceModel& face : {model.boundary.west, model.boundary.east}) {
      if (face.kind != FaceKind::insulated) with_given.push_back(face.value[0]);
    }
    expect_within_promise<TypeParam>(
        outcome.x, exact, std::min(spread_of(change), spread_of(with_given)), largest_change);
  });
}

TYPED_TEST(Accuracy, OfOperatorsByEveryMethod) {
  const ExecutionSpace space;
  const double xtol = std::is_same_v<TypeParam, float> ? 1e-3 : 1e-6;
  const std::array<SolverOptions, 7> methods{
      {{},
       {.preconditioner = Preconditioner::modal},
       {.control = Control::host},
       {.preconditioner = Preconditioner::jacobi, .xtol = xtol},
       {.format = Format::ell},
       {.method = stencilcg::Method::bicgstab},
       {.method = stencilcg::Method::cholesky}}};
  unsigned converged = 0;
  for (unsigned seed = 0; seed < case_count(); ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    SolverOptions options =
        methods.at(seed % (world().alone() ? methods.size() : methods.size() - 1));
    options.max_iterations = 2000;
    const bool same_along_k = options.preconditioner == Preconditioner::modal || draw.below(2) == 0;
    const Network network =
        hard_network(draw, std::is_same_v<TypeParam, float> ? 18 : 40, same_along_k);
    const Values x0 =
        draw.guess(network.size(), static_cast<double>(network.b[0] / network.ground[0]));
    auto x = to_field<TypeParam>(network.grid, x0);
    const auto b = to_field<TypeParam>(network.grid, Values(network.b.begin(), network.b.end()));
    Solver<TypeParam> solver(space, operator_of_network<TypeParam>(network, same_along_k), options);
    if (solver.solve(space, b, x).status != Status::converged) continue;
    ++converged;
    const ExactValues solution = network.solve(x0);
    const Values exact(solution.begin(), solution.end());
    expect_within_promise<TypeParam>(to_values(x), exact, spread_of(exact));
  }
  this->RecordProperty("converged", static_cast<int>(converged));
  EXPECT_GE(converged, case_count() * 3 / 4);
}

}  // namespace
}  // namespace stencilcg::test
