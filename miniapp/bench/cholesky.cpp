#include "miniapp/bench/timed/cholesky.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iostream>

#include "miniapp/backend/world.hpp"
#include "miniapp/bench/benchmarks.hpp"
#include "miniapp/bench/session.hpp"
#include "miniapp/bench/table.hpp"

namespace stencilcg::miniapp {

void run_benchmark(const CholeskyBenchmark& options, Session& session) {
  require_one_rank(world(), "bench cholesky");
  const CholeskyTiming timing = time_cholesky(options.size, options.tile_size, session.repeats);
  session.report.update({{"size", options.size},
                         {"tile_size", timing.tile_size},
                         {"lapack_threads", timing.lapack_threads}});

  const Table table(fmt::format("Cholesky factorisation of order {}, in ms", options.size),
                    {{"", -28}, {"mean", 10}, {"deviation", 10}, {"min", 10}, {"GFLOP/s", 10}});
  const auto record = [&](const char* key, const std::string& name, const Spread& seconds) {
    const double rate = std::pow(options.size, 3) / 3 / seconds.mean / 1e9;
    table.print({name, figure(seconds.mean * 1e3), figure(seconds.deviation * 1e3),
                 figure(seconds.min * 1e3), figure(rate)});
    session.report[key] = {{"time_s", spread_json(seconds)}, {"gflop_per_s", rate}};
  };
  record("tiled", fmt::format("tiles of {}", timing.tile_size), timing.tiled);
  record("lapack",
         fmt::format("OpenBLAS dpotrf, {} thread{}", timing.lapack_threads,
                     timing.lapack_threads == 1 ? "" : "s"),
         timing.lapack);
  std::cout << fmt::format("The factors differ by at most {:.2g}.\n", timing.agreement.figure);
  session.report["validation"] = session.judge({timing.agreement});
}

}  // namespace stencilcg::miniapp
