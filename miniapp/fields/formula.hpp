#pragma once

#include <string>

#include "miniapp/fields/sources.hpp"

namespace stencilcg::miniapp {

inline constexpr std::size_t max_formula_length = 4000;

/// The values of an expression in the grid's sizes and in i and j, for two `axes`, or i, j and k,
/// for three. Throws InputError for a bad formula.
Source open_formula(const std::string& text, const Extents& grid, std::size_t axes);

}  // namespace stencilcg::miniapp
