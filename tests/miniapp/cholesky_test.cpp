#include "tests/miniapp/program.hpp"

namespace stencilcg::miniapp {
namespace {

using Cholesky = ProgramTest;

const std::string direct = "deck.toml --set solver.method=cholesky ";

TEST_F(Cholesky, SolvesInOneIteration) {
  auto report = solve(direct + "-m 1 -n 1 -k 3 --set 'operator.stencil=[0, 0, 0, 0, -1, -1, 2]'");
  EXPECT_EQ(report["iterations"], 1);
  EXPECT_EQ(report["preconditioner"], "none");
  EXPECT_FALSE(report.contains("failed_pivot"));
  EXPECT_THAT(read_array("x.npy"), testing::Pointwise(testing::DoubleNear(1e-14), {1.5, 2.0, 1.5}));
}

TEST_F(Cholesky, NamesTheFailingPivot) {
  const std::string arguments =
      direct + "--set checks.validate=full " +
      R"(--set 'operator.stencil=[-1, -1, -1, -1, -1, -1, "i == 3 && j == 1 ? 0.01 : 6"]')";
  auto report = solve(arguments, 1);
  EXPECT_EQ(report["status"], "indefinite");
  EXPECT_EQ(report["failed_pivot"], nlohmann::json({3, 1, 0}));
  EXPECT_EQ(report["validation"]["passed"], true);
  EXPECT_THAT(run("solve " + arguments).out, HasSubstr("cell (3, 1, 0)"));
}

TEST_F(Cholesky, RefusesWhatItCannotSolve) {
  expect_refusal("solve " + direct + "-m 400 -n 400 -k 400", "are available");
  expect_refusal("solve " + direct + "--set 'operator.stencil=[-2, -1, -1, -1, -1, -1, 9]'",
                 "Cholesky needs a symmetric operator");
}

TEST_F(Cholesky, TheBenchmarkAgreesWithLapack) {
  EXPECT_EQ(run("bench cholesky --size 150 --tile 47 --repeats 2 --report r.json").status, 0);
  auto report = nlohmann::json::parse(read("r.json"));
  EXPECT_EQ(report["tile_size"], 47);
  EXPECT_LT(report["validation"]["checks"]["distance_from_lapack"]["figure"], 1e-13);
  for (const char* side : {"tiled", "lapack"}) {
    EXPECT_EQ(report[side]["time_s"]["count"], 2);
    const double seconds = report[side]["time_s"]["mean"];
    EXPECT_NEAR(report[side]["gflop_per_s"].get<double>() * seconds * 1e9, 150 * 150 * 50, 1);
  }
}

TEST_F(Cholesky, TheBenchmarkRefusesBadSizes) {
  expect_refusal("bench cholesky --size 0", "--size");
  expect_refusal("bench cholesky --tile 0", "--tile");
  expect_refusal("bench cholesky --size 10000000", "are available");
}

}  // namespace
}  // namespace stencilcg::miniapp
