#pragma once

#include <array>
#include <memory>
#include <string>

#include "stencilcg/grid/extents.hpp"

namespace stencilcg::miniapp {

inline constexpr std::size_t max_formula_length = 4000;

/// An expression in a cell's indices and the grid's sizes.
class Formula {
 public:
  using Cell = std::array<Index, 3>;

  /// The first `axes` of i, j and k may appear. Throws InputError for a bad formula.
  Formula(const std::string& text, const Extents& grid, std::size_t axes);
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;
  ~Formula();

  [[nodiscard]] bool uses(std::size_t axis) const { return uses_.at(axis); }

  double operator()(const Cell& cell);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::array<bool, 3> uses_{};
};

}  // namespace stencilcg::miniapp
