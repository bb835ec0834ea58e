#pragma once

// The media that benchmarks make for themselves, the same on any back end, threads and ranks.

#include <string_view>

#include "stencilcg/medium.hpp"

namespace stencilcg::miniapp {

/// What the memory for one of them depends on.
struct BenchmarkOutline {
  double bytes_per_cell = 0;  ///< of its own arrays
  double conducting_share = 0;
};
BenchmarkOutline benchmark_outline(std::string_view name);

/// This rank's part of the medium with one of medium_names().
Medium benchmark_medium(const ExecutionSpace& space, std::string_view name, const Grid& grid);

}  // namespace stencilcg::miniapp
