#include "miniapp/solve/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace stencilcg::miniapp {
namespace {

constexpr double seconds_between_draws = 0.25;
constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

std::string progress_text(const Progress& first, const Progress& now,
                          const SolverOptions& options) {
  const auto done = static_cast<double>(now.iterations - first.iterations);
  auto left = static_cast<double>(options.max_iterations - now.iterations);
  const double gained = std::log(first.relative_residual / now.relative_residual);
  if (gained > 0) {
    const double to_gain = std::max(0.0, std::log(now.relative_residual / options.rtol));
    left = std::min(left, done * to_gain / gained);
  }
  return fmt::format("iteration {}, residual {:.2e}, {} {:.0f} s left", now.iterations,
                     now.relative_residual, gained > 0 ? "about" : "at most",
                     std::ceil(left * (now.seconds - first.seconds) / done));
}

ProgressLine::ProgressLine(const SolverOptions& options)
    : options_(options), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (last_drawn_) std::cerr << erase_line;
}

void ProgressLine::update(Index iterations, double relative_residual) {
  if (!on_terminal_) return;
  const Progress now{iterations, relative_residual, watch_.seconds()};
  if (!first_) first_ = now;
  if (now.seconds < last_drawn_.value_or(first_->seconds) + seconds_between_draws) return;
  std::cerr << erase_line + progress_text(*first_, now, options_);
  last_drawn_ = now.seconds;
}

}  // namespace stencilcg::miniapp
