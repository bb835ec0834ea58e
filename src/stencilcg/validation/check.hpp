#pragma once

#include <string>

namespace stencilcg {

/// The outcome of one validation check. It passes when `figure` is at most `threshold`.
struct Check {
  std::string name;
  double figure;
  double threshold;
  bool passed;
};

}  // namespace stencilcg
