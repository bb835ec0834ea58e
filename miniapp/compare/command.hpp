#pragma once

#include <filesystem>
#include <optional>

#include "miniapp/exit_status.hpp"

namespace stencilcg::miniapp {

struct CompareCommand {
  std::filesystem::path a;
  std::filesystem::path b;
  std::optional<double> tolerance;
  double iteration_tolerance = 0.05;

  /// The relative tolerance of values, given whether either run was in single precision.
  [[nodiscard]] double tolerance_for(bool f32) const {
    return tolerance.value_or(f32 ? 1e-3 : 1e-6);
  }
};

ExitStatus run(const CompareCommand& command);

}  // namespace stencilcg::miniapp
