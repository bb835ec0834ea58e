#include "miniapp/bench/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "miniapp/backend/world.hpp"
#include "miniapp/stopwatch.hpp"

namespace stencilcg::miniapp {

Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  const int count = static_cast<int>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {.count = count,
          .min = values.front(),
          .median = std::midpoint(values[(count - 1) / 2], values[count / 2]),
          .max = values.back(),
          .mean = mean,
          .deviation = std::sqrt(squares / std::max(count - 1, 1))};
}

Spread sample(const Repeats& repeats, const std::function<double()>& run) {
  for (int n = 0; n < repeats.warmups; ++n) run();
  std::vector<double> seconds;
  const Stopwatch watch;
  do {
    seconds.push_back(run());
  } while (std::ssize(seconds) <
           (world().max(watch.seconds()) < repeats.seconds ? max_repeats : repeats.count));
  return spread_of(std::move(seconds));
}

}  // namespace stencilcg::miniapp
