#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "miniapp/deck/settings.hpp"
#include "miniapp/exit_status.hpp"

namespace stencilcg::miniapp {

struct SolveCommand {
  std::filesystem::path deck;
  std::vector<Setting> overrides;
  std::vector<std::string> kokkos_flags;
  bool count_ranks = false;  ///< prints how many are worth starting, in place of solving
};

ExitStatus run(const SolveCommand& command);

}  // namespace stencilcg::miniapp
