#include <exception>
#include <iostream>
#include <new>

#include "miniapp/backend/runtime.hpp"
#include "miniapp/command_line.hpp"
#include "miniapp/text.hpp"

namespace stencilcg::miniapp {

ExitStatus run(const PrintCommand& command) {
  std::cout << command.text;
  return ExitStatus::success;
}

ExitStatus run(const KokkosHelpCommand& /*command*/) {
  const Runtime runtime({"--kokkos-help"});
  return ExitStatus::success;
}

}  // namespace stencilcg::miniapp

int main(int argc, char** argv) {
  using namespace stencilcg::miniapp;
  try {
    const Command command = parse_command_line({argv + 1, argv + argc});
    return static_cast<int>(std::visit([](const auto& chosen) { return run(chosen); }, command));
  } catch (const std::bad_alloc&) {
    std::cerr << "stencilcg: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "stencilcg: " << printable(error.what()) << '\n';
  }
  return static_cast<int>(ExitStatus::bad_input);
}
