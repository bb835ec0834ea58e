#pragma once

// An operator, an x and masks that are functions of a cell's place in the whole grid. The values
// are small whole numbers, so every format must give exactly the y that follows from the
// definition.

#include <cmath>

#include "miniapp/bench/timed/products.hpp"
#include "stencilcg/grid/noise.hpp"
#include "stencilcg/operators/stencil.hpp"

namespace stencilcg::miniapp {

struct ExactProduct {
  /// The consecutive cells that MaskPattern::blocks selects together.
  static constexpr Index block_cells = 4096;

  Extents whole;
  MaskPattern pattern = MaskPattern::blocks;
  double density = 1;

  [[nodiscard]] KOKKOS_FUNCTION Stencil<double> stencil(Index i, Index j) const {
    const auto c = [&](int slot) {
      return whole_noise(max_cells + 7 * (i * whole.width + j) + slot);
    };
    return {c(0), c(1), c(2), c(3), c(4), c(5), c(6)};
  }

  [[nodiscard]] KOKKOS_FUNCTION double x(Index i, Index j, Index k) const {
    const bool inside =
        i >= 0 && i < whole.height && j >= 0 && j < whole.width && k >= 0 && k < whole.zdim;
    return inside ? whole_noise(number(i, j, k)) : 0;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool selects(Index i, Index j, Index k) const {
    const Index n = number(i, j, k);
    if (pattern == MaskPattern::random) return noise(16 * max_cells + n) + 1 < 2 * density;
    // Evenly spaced blocks, starting with the first.
    const Index block = n / block_cells;
    return std::ceil(density * static_cast<double>(block + 1)) >
           std::ceil(density * static_cast<double>(block));
  }

  /// y in a selected cell of the column whose stencil is `c`.
  [[nodiscard]] KOKKOS_FUNCTION double y(const Stencil<double>& c, Index i, Index j,
                                         Index k) const {
    return c.west * x(i, j - 1, k) + c.east * x(i, j + 1, k) + c.south * x(i + 1, j, k) +
           c.north * x(i - 1, j, k) + c.bottom * x(i, j, k - 1) + c.top * x(i, j, k + 1) +
           c.centre * x(i, j, k);
  }

  [[nodiscard]] KOKKOS_FUNCTION Index number(Index i, Index j, Index k) const {
    return (i * whole.width + j) * whole.zdim + k;
  }

  KOKKOS_FUNCTION static double whole_noise(Index n) { return std::floor(100 * noise(n)); }
};

}  // namespace stencilcg::miniapp
