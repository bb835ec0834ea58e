#include "miniapp/bench/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace stencilcg::miniapp {

Table::Table(const std::string& title, std::vector<Column> columns) : columns_(std::move(columns)) {
  std::cout << '\n' << title << '\n';
  std::vector<std::string> headings(columns_.size());
  std::ranges::transform(columns_, headings.begin(), &Column::heading);
  print(headings);
}

void Table::print(const std::vector<std::string>& cells) const {
  std::string line;
  for (std::size_t n = 0; n < cells.size(); ++n) {
    const int width = columns_.at(n).width;
    line += width < 0 ? fmt::format("{:<{}} ", cells[n], -width)
                      : fmt::format("{:>{}} ", cells[n], width);
  }
  std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << std::endl;
}

std::string figure(double value) {
  const double decimals = std::isnormal(value) ? 3 - std::floor(std::log10(std::abs(value))) : 0;
  return fmt::format("{:.{}f}", value, std::max(static_cast<int>(decimals), 0));
}

}  // namespace stencilcg::miniapp
