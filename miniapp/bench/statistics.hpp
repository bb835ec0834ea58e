#pragma once

#include <functional>
#include <vector>

namespace stencilcg::miniapp {

/// The most runs of one measurement, which bounds the memory of their times.
inline constexpr int max_repeats = 1'000'000;

/// How often to run what is measured. The runs go on until both `count` and `seconds` are reached.
struct Repeats {
  int warmups = 1;  ///< runs before those that count
  int count = 5;
  double seconds = 0;
};

struct Spread {
  int count = 0;
  double min = 0;
  double median = 0;
  double max = 0;
  double mean = 0;
  double deviation = 0;  ///< the sample's standard deviation; 0 for a single value
};

/// `values` must not be empty.
Spread spread_of(std::vector<double> values);

/// The spread of the times that `run` returns.
Spread sample(const Repeats& repeats, const std::function<double()>& run);

}  // namespace stencilcg::miniapp
