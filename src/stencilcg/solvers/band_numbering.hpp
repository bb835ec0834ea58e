#pragma once

#include <algorithm>
#include <array>

#include "stencilcg/grid/backend.hpp"
#include "stencilcg/grid/extents.hpp"

namespace stencilcg {

/// Numbers the cells along the shortest axis first and the longest last: of all orders of the axes,
/// the one that gives the narrowest band.
struct BandNumbering {
  Extents extents;
  Cell stride{};  ///< from a cell's row to that of its neighbour along each axis
  Index bandwidth = 0;

  explicit BandNumbering(const Extents& grid) : extents(grid) {
    std::array<std::pair<Index, Index*>, 3> axes{
        {{grid.zdim, &stride.k}, {grid.width, &stride.j}, {grid.height, &stride.i}}};
    std::stable_sort(axes.begin(), axes.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    Index rows = 1;
    for (const auto& [extent, step] : axes) {
      bandwidth = *step = rows;
      rows *= extent;
    }
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell cell(Index row) const {
    return {row / stride.i % extents.height, row / stride.j % extents.width,
            row / stride.k % extents.zdim};
  }
};

}  // namespace stencilcg
