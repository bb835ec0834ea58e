// Decks with [time].

#include <sys/stat.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <numbers>

#include "tests/miniapp/program.hpp"

namespace stencilcg::miniapp {
namespace {

using testing::DoubleNear;
using testing::Each;

class Steps : public ProgramTest {
 protected:
  Steps() {
    // Sealed, so that each step adds its source: 0.5 t / 2.
    write("warming.toml",
          read("deck.toml") +
              "[medium]\ncapacity = 2\nsource = 't + 0 * i * k'\n[time]\nstep = 0.5\nsteps = 6\n");
  }

  static double warmed(int steps) { return steps * (steps + 1) / 16.0; }
};

TEST_F(Steps, DecayAModeAsBackwardEulerDoes) {
  write("mode.toml",
        "[grid]\nheight = 8\nwidth = 1\nzdim = 1\n[medium]\n[problem]\nx0 = 'sin(pi * x / 8)'\n"
        "[boundary]\nnorth = 0\nsouth = 0\n[time]\nstep = 0.25\nsteps = 20\n");
  auto report = solve("mode.toml --set checks.validate=full");
  const double rate = 2 - 2 * std::cos(std::numbers::pi / 8);
  const double first_peak = std::sin(std::numbers::pi * 3.5 / 8);
  ASSERT_EQ(report["steps"].size(), 20);
  int iterations = 0;
  for (const auto& step : report["steps"]) {
    const int number = step["step"];
    EXPECT_EQ(step["t"], 0.25 * number);
    EXPECT_NEAR(step["max"].get<double>(), first_peak * std::pow(1 + 0.25 * rate, -number), 1e-6);
    EXPECT_NEAR(step["flow"]["storage"].get<double>(), -2 * step["flow"]["north"].get<double>(),
                1e-6);
    iterations += step["iterations"].get<int>();
  }
  EXPECT_EQ(report["iterations"], iterations);
  EXPECT_EQ(report["flow"], report["steps"].back()["flow"]);
}

TEST_F(Steps, TakeSourcesAndFacesAtTheirEnds) {
  solve("warming.toml");
  EXPECT_THAT(read_array("x.npy"), Each(DoubleNear(warmed(6), 1e-5)));
  auto report = solve("warming.toml --set medium.source=t --set 'boundary.top.flux=t^2 * x'");
  EXPECT_NEAR(report["steps"][3]["flow"]["sources"].get<double>(), 2 * 24, 1e-9);
  EXPECT_NEAR(report["steps"][3]["flow"]["top"].get<double>(), 4 * 3 * 8, 1e-9);
}

TEST_F(Steps, WriteASeries) {
  solve("warming.toml --set output.every=2 --set 'output.flux=a&b.vti'");
  for (const int step : {2, 4, 6}) {
    EXPECT_THAT(read_array("x_000" + std::to_string(step) + ".npy"),
                Each(DoubleNear(warmed(step), 1e-5)));
  }
  EXPECT_FALSE(exists(path("x_0003.npy")) || exists(path("x.pvd")));
  EXPECT_THAT(read("a&b.pvd"), HasSubstr(R"(<DataSet timestep="2" file="a&#38;b_0004.vti"/>)"));
  expect_refusal(
      "solve warming.toml --set output.every=2 --set output.solution=x.npy --set "
      "medium.inflow=x_0004.npy",
      "would replace x_0004.npy, which is medium.inflow");
}

TEST_F(Steps, GoOnFromAnEarlierRun) {
  const std::string series = "warming.toml --set output.every=1 --set output.flux=q.vti ";
  solve(series + "--set time.steps=4");
  auto report = solve(series + "--set problem.x0=x.npy --set time.start_step=4");
  EXPECT_THAT(read_array("x.npy"), Each(DoubleNear(warmed(6), 1e-5)));
  EXPECT_EQ(report["steps"][0]["step"], 5);
  EXPECT_THAT(read("q.pvd"), testing::ContainsRegex("q_0001.vti.*q_0006.vti"));
}

TEST_F(Steps, LeaveTheLastWholeOneOnASignal) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), S_IRWXU), 0);
  const pid_t process = start("solve pipe --set output.report=r.json --set output.solution=x.npy");
  // Opening the pipe waits for the program, which then waits for its deck: no race remains.
  std::ofstream deck(path("pipe"));
  kill(process, SIGTERM);
  deck << read("warming.toml");
  deck.close();
  const Finished finished = wait_for(process);
  EXPECT_EQ(finished.status, 1);
  auto report = nlohmann::json::parse(read("r.json"));
  EXPECT_EQ(report["status"], "interrupted");
  const int last = report["last_step"];
  EXPECT_LT(last, 6);
  EXPECT_THAT(read_array("x.npy"), Each(DoubleNear(warmed(last), 1e-5)));
  EXPECT_THAT(finished.out,
              HasSubstr("--set problem.x0=x.npy --set time.start_step=" + std::to_string(last)));
}

TEST_F(Steps, EndAtOneThatFallsShort) {
  auto report = solve(
      "warming.toml --max-ite 0 --set solver.require_convergence=false --set problem.x0=3", 1);
  EXPECT_EQ(report["last_step"], 0);
  EXPECT_THAT(read_array("x.npy"), Each(3));
}

TEST_F(Steps, AreKeptWhenASourceTurnsBad) {
  expect_refusal(
      "solve warming.toml --set output.solution=x.npy --set 'medium.inflow=0 * sqrt(1.2 - t)'",
      "x.npy holds step 2");
  EXPECT_THAT(read_array("x.npy"), Each(DoubleNear(warmed(2), 1e-5)));
}

TEST_F(Steps, ThatAreNotTakenLeaveNoTraceInTheFlux) {
  // The first step has nothing to do, and the second is allowed no iteration.
  auto report = solve(
      "warming.toml --max-ite 0 --set medium.source=0 --set 'boundary.top=t > 0.7' --set "
      "output.flux=q.npy",
      1);
  EXPECT_EQ(report["last_step"], 1);
  EXPECT_THAT(read_array("q.npy"), Each(0));
}

TEST_F(Steps, PassFullValidationInSinglePrecision) {
  solve("input/quench.toml -m 12 -n 10 -k 9 --set solver.precision=f32 --set checks.validate=full");
}

}  // namespace
}  // namespace stencilcg::miniapp
