#pragma once

#include <sys/types.h>

#include <nlohmann/json.hpp>

#include "tests/miniapp/scratch.hpp"

namespace stencilcg::miniapp {

/// The executable under test.
std::filesystem::path& program_path();

struct Finished {
  int status;  ///< -1 if a signal ended it
  std::string out;
  std::string err;
};

/// Runs the real program in a scratch folder. That starts with deck.toml, which gives only a
/// 4 x 3 x 2 grid, and a link to the project's input folder.
class ProgramTest : public ScratchTest {
 protected:
  ProgramTest();

  /// `arguments` are in the shell's syntax, and `prelude` is a shell command to run first.
  pid_t start(const std::string& arguments, const std::string& prelude = ":");
  Finished wait_for(pid_t process);
  Finished run(const std::string& arguments) { return wait_for(start(arguments)); }

  /// Runs `solve`, expects `status`, and returns the report. The solution is x.npy.
  nlohmann::json solve(const std::string& arguments, int status = 0);

  /// Expects status 2 with `message`.
  void expect_refusal(const std::string& arguments, const std::string& message);

  std::string launcher;  ///< what comes before the program in the shell's command
};

}  // namespace stencilcg::miniapp
