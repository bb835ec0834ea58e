#pragma once

#include <string>
#include <variant>
#include <vector>

#include "miniapp/bench/command.hpp"
#include "miniapp/compare/command.hpp"
#include "miniapp/solve/command.hpp"

namespace stencilcg::miniapp {

/// Prints the help or the version.
struct PrintCommand {
  std::string text;
};

struct KokkosHelpCommand {};

/// Each has an overload of `ExitStatus run(const XCommand&)`, which main calls.
using Command =
    std::variant<PrintCommand, KokkosHelpCommand, SolveCommand, CompareCommand, BenchCommand>;

/// Takes the arguments after the program's name. Throws InputError if they are wrong.
Command parse_command_line(const std::vector<std::string>& arguments);

}  // namespace stencilcg::miniapp
