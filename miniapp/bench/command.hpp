#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "miniapp/bench/statistics.hpp"
#include "miniapp/exit_status.hpp"

namespace stencilcg::miniapp {

struct Session;

struct BenchCommand {
  std::string name;
  std::function<void(Session&)> benchmark;  ///< runs while Kokkos does
  Repeats repeats;
  std::filesystem::path report;
  std::vector<std::string> kokkos_flags;
};

ExitStatus run(const BenchCommand& command);

}  // namespace stencilcg::miniapp
