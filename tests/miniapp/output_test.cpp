#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "tests/miniapp/program.hpp"

namespace stencilcg::miniapp {
namespace {

using Outputs = ProgramTest;
using testing::UnorderedElementsAre;

TEST_F(Outputs, AreNotWrittenUnlessNamed) {
  const Finished finished = run("solve deck.toml");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("converged"));
  EXPECT_THAT(file_names(), UnorderedElementsAre("deck.toml", "input", "stdout", "stderr"));
}

TEST_F(Outputs, ThatCannotBeWrittenAreRefusedBeforeTheSolve) {
  const std::string solve = "solve deck.toml --set output.solution=x.npy --set output.report=";
  expect_refusal(solve + "absent/r.json", "cannot write absent/r.json: No such file");
  expect_refusal(solve + "input", "not a regular file");
  expect_refusal(solve + "./deck.toml", "would replace");
  expect_refusal(solve + "./x.npy", "would replace");
  EXPECT_THAT(file_names(), UnorderedElementsAre("deck.toml", "input", "stdout", "stderr"));
}

TEST_F(Outputs, LeaveTheEarlierFileWhenAWriteFails) {
  write("x.npy", "earlier");
  const Finished finished =
      wait_for(start("solve deck.toml -k 999 --set output.solution=x.npy", "ulimit -f 8"));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("cannot write x.npy"));
  EXPECT_EQ(read("x.npy"), "earlier");
  EXPECT_THAT(file_names(), testing::Not(testing::Contains(testing::EndsWith(".tmp"))));
}

TEST_F(Outputs, AreWrittenThroughLinks) {
  create_symlink(write("store/x.npy", "earlier"), path("x.npy"));
  solve("deck.toml");
  EXPECT_EQ(read_array("store/x.npy").size(), 24);
}

TEST_F(Outputs, ReplaceAnInputOnlyOnSuccess) {
  const std::string input = npy_of("(4, 3, 2)", std::vector<double>(24, 2));
  for (const std::string key : {"rhs", "x0"}) {
    write("x.npy", input);
    solve("deck.toml --max-ite 0 --set problem." + key + "=./x.npy", 1);
    EXPECT_EQ(read("x.npy"), input);
    solve("deck.toml --set problem." + key + "=./x.npy");
    EXPECT_NE(read_array("x.npy").front(), 2);
  }
}

TEST_F(Outputs, OfAnInterruptedRunLetItGoOn) {
  const std::string options =
      " -m 99 -n 99 -k 9 --set solver.preconditioner=none --set solver.require_convergence=false";
  ASSERT_EQ(mkfifo(path("pipe").c_str(), S_IRWXU), 0);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    const pid_t process =
        start("solve pipe --set output.report=r.json --set output.solution=x0.npy" + options);
    // Opening the pipe waits for the program, which then waits for its deck: no race remains.
    std::ofstream deck(path("pipe"));
    kill(process, signal);
    deck << read("deck.toml");
    deck.close();
    EXPECT_EQ(wait_for(process).status, 1);
    auto stopped = nlohmann::json::parse(read("r.json"));
    EXPECT_EQ(stopped["status"], "interrupted");
    EXPECT_GT(stopped["solution_norm"], 0);
    auto resumed = solve("deck.toml --set problem.x0=x0.npy --max-ite 0" + options);
    EXPECT_EQ(resumed["residual"]["relative"], stopped["residual"]["relative"]);
  }
}

}  // namespace
}  // namespace stencilcg::miniapp
