#pragma once

#include <string>
#include <vector>

#include "miniapp/compare/command.hpp"

namespace stencilcg::miniapp {

/// One line for each thing that differs beyond the tolerances.
using Differences = std::vector<std::string>;

// Both throw InputError for a file that is not of their kind.
Differences compare_solutions(const CompareCommand& command);
Differences compare_reports(const CompareCommand& command);

}  // namespace stencilcg::miniapp
