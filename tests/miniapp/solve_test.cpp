#include <cmath>
#include <numbers>

#include "tests/miniapp/program.hpp"

namespace stencilcg::miniapp {
namespace {

using testing::DoubleNear;
using testing::Each;

class Solve : public ProgramTest {
 protected:
  /// The largest error of the manufactured solution on a cube of this size.
  double manufactured_error(int size) {
    const std::string text = std::to_string(size);
    solve("input/manufactured.toml -m " + text + " -n " + text + " -k " + text);
    const auto position = [&](int index) { return (index % size + 1.0) / (size + 1); };
    const auto wave = [&](int index) { return std::sin(std::numbers::pi * position(index)); };
    double error = 0;
    int n = 0;
    for (const double x : read_array("x.npy")) {
      const double z = position(n);
      const double exact = wave(n / size / size) * wave(n / size) * (z - std::pow(z, 4));
      error = std::max(error, std::abs(x - exact));
      ++n;
    }
    return error;
  }
};

// The figures in the next two tests come from textbook CG in NumPy.
TEST_F(Solve, TheRampDeck) {
  auto report = solve("input/ramp.toml");
  EXPECT_EQ(report["status"], "max_iterations");
  EXPECT_THAT(report["residual"]["history"].get<std::vector<double>>(),
              testing::Pointwise(DoubleNear(1e-2), {810.47913, 540.22294, 298.61172}));
  EXPECT_NEAR(report["solution_norm"].get<double>(), 758.95941, 1e-2);
  EXPECT_NEAR(read_array("x.npy").at(25 + 2 * 5 + 3), 50.719090, 1e-3);
}

TEST_F(Solve, AStencilFromFormulasOrFromAFile) {
  std::vector<double> coefficients;
  for (int column = 0; column < 6 * 9; ++column) {
    coefficients.insert(coefficients.end(), {-1, -1, -1, -1, -1, -1, 6.0 + column % 9});
  }
  write("c.npy", npy_of("(6, 9, 7)", coefficients));
  for (const std::string stencil : {"c.npy", R"('[-1, -1, -1, -1, -1, -1, "6 + j"]')"}) {
    solve("deck.toml -m 6 -n 9 -k 7 --set problem.rhs=ramp --set operator.stencil=" + stencil);
    EXPECT_NEAR(read_array("x.npy").at(63 + 2 * 7 + 3), 44.0778140, 1e-5);
  }
}

TEST_F(Solve, EachFaceMeetsItsOwnCoefficient) {
  solve(
      "deck.toml -m 1 -n 1 -k 1 --set problem.rhs=0"
      " --set 'operator.stencil=[-1, -10, -100, -1e3, -1e4, -1e5, 1]'"
      " --set boundary.west=1 --set boundary.east=2 --set boundary.south=3"
      " --set boundary.north=4 --set boundary.bottom=5 --set boundary.top=6");
  EXPECT_THAT(read_array("x.npy"), testing::ElementsAre(DoubleNear(654321, 1e-2)));
}

TEST_F(Solve, TheManufacturedSolutionIsSecondOrder) {
  const double coarse = manufactured_error(15);
  EXPECT_LT(coarse, 0.003);
  EXPECT_NEAR(std::log2(coarse / manufactured_error(31)), 2, 0.05);
}

TEST_F(Solve, NothingToDoTakesNoIterationsAndNoRate) {
  auto report = solve("deck.toml --set problem.rhs=0 --set problem.x0=5");
  EXPECT_EQ(report["iterations"], 0);
  EXPECT_EQ(report["residual"]["relative"], 0);
  EXPECT_EQ(report["rate"]["gflop_per_s"], 0);
  EXPECT_THAT(read_array("x.npy"), Each(0));
}

TEST_F(Solve, RatesCountOnlyTheIterationsDone) {
  const auto flops_per_iteration = [&](const std::string& limit) {
    auto report = solve(
        "deck.toml --set solver.preconditioner=none --set solver.rtol=0"
        " --set solver.require_convergence=false --max-ite " +
        limit);
    return 1e9 * report["rate"]["gflop_per_s"].get<double>() *
           report["time"]["solve_s"].get<double>() / report["iterations"].get<double>();
  };
  EXPECT_NEAR(flops_per_iteration("500"), flops_per_iteration("1"), 1e-6);
}

TEST_F(Solve, OnlyFallingShortCanBeForgiven) {
  const std::string plain = "deck.toml -m 16 -n 16 -k 16 --set solver.preconditioner=none ";
  const auto expect = [&](const std::string& arguments, const char* status, int if_forgiving) {
    EXPECT_EQ(solve(plain + arguments, 1)["status"], status);
    solve(plain + arguments + " --set solver.require_convergence=false", if_forgiving);
  };
  expect("--max-ite 2", "max_iterations", 0);
  expect("--set solver.precision=f32 --set solver.rtol=1e-9", "stagnated", 0);
  expect("--set 'operator.stencil=[-1, -1, -1, -1, -1, -1, 5]'", "indefinite", 1);
  expect("--set problem.x0=1e308", "breakdown", 1);
}

TEST_F(Solve, TheReportSaysWhatWasDone) {
  auto report = solve(
      "deck.toml -m 5 -n 5 -k 5 --set checks.spectrum=true --set solver.control=host"
      " --set checks.validate=full");
  EXPECT_EQ(report["deck"]["solver"]["preconditioner"], "auto");
  EXPECT_NE(report["preconditioner"].get<std::string>(), "auto");
  EXPECT_EQ(report["deck"]["operator"]["stencil"].size(), 7);
  EXPECT_EQ(report["residual"]["history"].size(), report["iterations"].get<int>() + 1);
  EXPECT_EQ(report["validation"]["passed"], true);
  EXPECT_GT(report["validation"]["checks"].size(), 1);
  EXPECT_FALSE(report["time"]["steps_s"].empty());
  EXPECT_GT(report["memory"]["peak_host_bytes"], 1e6);
  EXPECT_NEAR(report["spectrum"]["min"].get<double>(), 6 - 3 * std::numbers::sqrt3, 1e-4);
  EXPECT_NEAR(report["spectrum"]["max"].get<double>(), 6 + 3 * std::numbers::sqrt3, 2e-3);
}

}  // namespace
}  // namespace stencilcg::miniapp
