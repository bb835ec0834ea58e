#pragma once

#include <cstdint>

namespace stencilcg {

/// How the cells (i, j, k) of a grid are numbered.
enum class Order : std::uint8_t {
  row_major,     ///< (i * width + j) * zdim + k, as in C
  column_major,  ///< (k * width + j) * height + i, as in Fortran and VTK
};

}  // namespace stencilcg
