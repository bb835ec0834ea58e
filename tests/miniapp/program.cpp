#include "tests/miniapp/program.hpp"

#include <sys/wait.h>
#include <unistd.h>

namespace stencilcg::miniapp {

namespace fs = std::filesystem;

fs::path& program_path() {
  static fs::path path;
  return path;
}

ProgramTest::ProgramTest() {
  if (!fs::exists(program_path()) || !fs::exists("input")) {
    throw std::runtime_error("run from the project's root, with stencilcg's path as the argument");
  }
  write("deck.toml", "[grid]\nheight = 4\nwidth = 3\nzdim = 2\n");
  fs::create_directory_symlink(fs::absolute("input"), path("input"));
}

pid_t ProgramTest::start(const std::string& arguments, const std::string& prelude) {
  const std::string script = R"(cd "$1" && )" + prelude + " && exec >stdout 2>stderr " + launcher +
                             R"( "$0" )" + arguments;
  const fs::path folder = path();
  const pid_t process = fork();
  if (process < 0) throw std::runtime_error("cannot start a process");
  if (process == 0) {
    execl("/bin/sh", "sh", "-c", script.c_str(), program_path().c_str(), folder.c_str(), nullptr);
    _exit(127);
  }
  return process;
}

Finished ProgramTest::wait_for(pid_t process) {
  int status = 0;
  waitpid(process, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("stdout"), read("stderr")};
}

nlohmann::json ProgramTest::solve(const std::string& arguments, int status) {
  fs::remove(path("report.json"));
  const Finished finished =
      run("solve --set output.report=report.json --set output.solution=x.npy " + arguments);
  EXPECT_EQ(finished.status, status) << arguments << '\n' << finished.out << finished.err;
  return nlohmann::json::parse(read("report.json"));
}

void ProgramTest::expect_refusal(const std::string& arguments, const std::string& message) {
  const Finished finished = run(arguments);
  EXPECT_EQ(finished.status, 2) << arguments;
  EXPECT_THAT(finished.err, HasSubstr(message)) << arguments;
}

}  // namespace stencilcg::miniapp
