#include "miniapp/bench/cases.hpp"

#include <fmt/core.h>

#include "miniapp/bench/benchmarks.hpp"

namespace stencilcg::miniapp {
namespace {

template <class Item>
std::vector<Item> joined(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string grid_name(const Extents& grid) {
  if (grid.height == grid.width && grid.width == grid.zdim) return std::to_string(grid.zdim);
  return fmt::format("{}x{}x{}", grid.height, grid.width, grid.zdim);
}

}  // namespace

std::vector<Case> Systems::cases() const {
  std::vector<Case> all;
  for (const Extents& grid : grids) {
    for (const Precision precision : precisions) {
      for (const Preconditioner preconditioner : preconditioners) {
        for (const Rhs b : rhs) {
          for (const std::string& problem : problems) {
            all.push_back({grid,
                           precision,
                           problem,
                           b,
                           {.method = method, .preconditioner = preconditioner, .control = control},
                           fixed});
          }
        }
      }
    }
  }
  return all;
}

std::vector<Table::Column> case_columns(const std::vector<Table::Column>& more) {
  return joined({{"grid", -11}, {"type", -4}, {"problem", -13}, {"b", -6}, {"precond", -7}}, more);
}

std::vector<std::string> case_cells(const Case& job, const std::vector<std::string>& more) {
  return joined({grid_name(job.grid), std::string(name_of(job.precision)), job.problem,
                 std::string(name_of(job.rhs)), std::string(name_of(job.solver.preconditioner))},
                more);
}

Json case_json(const Case& job, const Json& more) {
  Json json{{"grid", {job.grid.height, job.grid.width, job.grid.zdim}},
            {"precision", name_of(job.precision)},
            {"problem", job.problem},
            {"rhs", name_of(job.rhs)},
            {"fixed", name_of(job.fixed)},
            {"method", name_of(job.solver.method)},
            {"preconditioner", name_of(job.solver.preconditioner)},
            {"control", name_of(job.solver.control)}};
  json.update(more);
  return json;
}

}  // namespace stencilcg::miniapp
