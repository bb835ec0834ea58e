#include "miniapp/bench/copy_bandwidth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "miniapp/bench/table.hpp"
#include "miniapp/bench/timed/memory.hpp"

namespace stencilcg::miniapp {

double measure_copy(Index array_mib, Session& session) {
  const std::vector<Measurement> copies = time_copies(array_mib * mebibyte, {.count = 7});
  const Measurement& best = *std::ranges::max_element(copies, {}, &Measurement::gb_per_s);
  std::cout << fmt::format("\nCopy bandwidth: {} GB/s, by {} of {} MiB\n", figure(best.gb_per_s()),
                           best.name, array_mib);
  session.report["copy"] = {{"name", best.name},
                            {"array_bytes", array_mib * mebibyte},
                            {"gb_per_s", best.gb_per_s()},
                            {"validation", session.judge({best.check()})}};
  return best.gb_per_s();
}

}  // namespace stencilcg::miniapp
