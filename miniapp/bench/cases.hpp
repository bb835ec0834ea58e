#pragma once

// How the benchmarks of solvers name a case in their tables and reports.

#include "miniapp/bench/table.hpp"
#include "miniapp/bench/timed/solvers.hpp"
#include "miniapp/json.hpp"

namespace stencilcg::miniapp {

/// The columns that name a case, followed by `more`.
std::vector<Table::Column> case_columns(const std::vector<Table::Column>& more);

/// The cells of those columns, followed by `more`.
std::vector<std::string> case_cells(const Case& job, const std::vector<std::string>& more);

/// The keys that name a case, followed by those of `more`.
Json case_json(const Case& job, const Json& more);

}  // namespace stencilcg::miniapp
