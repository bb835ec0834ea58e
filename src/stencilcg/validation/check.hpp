#pragma once

#include <cmath>
#include <string>
#include <utility>

namespace stencilcg {

/// The outcome of one validation check.
struct Check {
  std::string name;
  double figure;
  double threshold;
  bool passed;
};

/// The check that passes if `figure` is finite and at most `threshold`.
inline Check at_most(std::string name, double figure, double threshold) {
  return {std::move(name), figure, threshold, std::isfinite(figure) && figure <= threshold};
}

/// `error` over `size`, where no error is 0 even of nothing.
constexpr double relative(double error, double size) { return error == 0 ? 0 : error / size; }

}  // namespace stencilcg
