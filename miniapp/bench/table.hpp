#pragma once

#include <string>
#include <vector>

namespace stencilcg::miniapp {

/// Prints its headings at once and each row as it comes, so its widths are fixed beforehand.
class Table {
 public:
  struct Column {
    std::string heading;
    int width;  ///< negative for text, which is aligned left
  };

  Table(const std::string& title, std::vector<Column> columns);

  void print(const std::vector<std::string>& cells) const;

 private:
  std::vector<Column> columns_;
};

/// At least four significant digits, with no exponent.
std::string figure(double value);

}  // namespace stencilcg::miniapp
