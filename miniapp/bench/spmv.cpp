#include <fmt/core.h>

#include "miniapp/bench/benchmarks.hpp"
#include "miniapp/bench/copy_bandwidth.hpp"
#include "miniapp/bench/session.hpp"
#include "miniapp/bench/table.hpp"

namespace stencilcg::miniapp {
namespace {

/// Seven multiplications and six additions.
constexpr double flops_per_row = 13;

std::vector<MaskCase> mask_cases(const SpmvBenchmark& options) {
  std::vector<MaskCase> masks;
  for (const MaskPattern pattern : options.patterns) {
    for (const double density : options.densities) {
      for (const MaskStrategy strategy : options.strategies) {
        masks.push_back({pattern, density, strategy});
      }
    }
  }
  return masks;
}

std::string product_name(const ProductTiming& timing) {
  if (!timing.mask) return std::string(name_of(timing.format));
  return fmt::format("csr, {:g}% {}, {}", 100 * timing.mask->density, name_of(timing.mask->pattern),
                     name_of(timing.mask->strategy));
}

/// Adds a time and its rates to `cells`, and returns them for the report.
Json rates(const ProductTiming& timing, const Spread& seconds, std::vector<std::string>& cells) {
  const double gflop_per_s = flops_per_row * timing.rows / seconds.median / 1e9;
  const double gb_per_s = timing.bytes / seconds.median / 1e9;
  cells.insert(cells.end(), {figure(seconds.median * 1e6), figure(gflop_per_s), figure(gb_per_s)});
  return {{"time_s", spread_json(seconds)}, {"gflop_per_s", gflop_per_s}, {"gb_per_s", gb_per_s}};
}

void rate_products(const Extents& grid, Precision precision, const std::vector<MaskCase>& masks,
                   double copy_gb_per_s, Session& session) {
  const Table table(fmt::format("One product on {} x {} x {}, {}", grid.height, grid.width,
                                grid.zdim, name_of(precision)),
                    {{"", -26},
                     {"median us", 9},
                     {"GFLOP/s", 8},
                     {"GB/s", 7},
                     {"of copy", 7},
                     {"CSR/this", 8},
                     {"with transfers us", 17},
                     {"GFLOP/s", 8},
                     {"GB/s", 7}});
  double csr_seconds = 0;
  time_products(grid, precision, masks, session.repeats, [&](const ProductTiming& timing) {
    if (timing.format == Format::csr && !timing.mask) csr_seconds = timing.seconds.median;
    Json row{{"grid", {grid.height, grid.width, grid.zdim}},
             {"precision", name_of(precision)},
             {"format", name_of(timing.format)},
             {"mask", nullptr},
             {"rows", static_cast<Index>(timing.rows)}};
    if (const auto& mask = timing.mask) {
      row["mask"] = {{"pattern", name_of(mask->pattern)},
                     {"density", mask->density},
                     {"strategy", name_of(mask->strategy)}};
    }
    std::vector<std::string> cells{product_name(timing)};
    row.update(rates(timing, timing.seconds, cells));
    const double share = row["gb_per_s"].get<double>() / copy_gb_per_s;
    const double speed_up = csr_seconds / timing.seconds.median;
    cells.insert(cells.end(), {fmt::format("{:.0f}%", 100 * share), figure(speed_up)});
    row.update({{"share_of_copy", share}, {"speed_over_csr", speed_up}});
    row["with_transfers"] = rates(timing, timing.seconds_with_transfers, cells);
    table.print(cells);
    row["validation"] = session.judge({at_most("wrong_values", timing.wrong_values, 0)});
    session.report["results"].push_back(row);
  });
}

}  // namespace

void run_benchmark(const SpmvBenchmark& options, Session& session) {
  for (const Extents& grid : options.grids) {
    for (const Precision precision : options.precisions) require_room_for_products(grid, precision);
  }
  const double copy_gb_per_s = measure_copy(options.array_mib, session);
  for (const Extents& grid : options.grids) {
    for (const Precision precision : options.precisions) {
      rate_products(grid, precision, mask_cases(options), copy_gb_per_s, session);
    }
  }
}

}  // namespace stencilcg::miniapp
