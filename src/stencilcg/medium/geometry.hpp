#pragma once

#include "stencilcg/grid.hpp"
#include "stencilcg/medium.hpp"
#include "stencilcg/operators/cell_widths.hpp"

namespace stencilcg::media {

inline constexpr std::array axis_names{"i", "j", "k"};

constexpr int axis_of(int face) { return face < 2 ? 1 : face < 4 ? 0 : 2; }
/// The face before an axis's first cell, and the one after its last. They are also slots.
constexpr int low_face(int axis) { return axis == 0 ? 3 : axis == 1 ? 0 : 4; }
constexpr int high_face(int axis) { return low_face(axis) ^ 1; }

constexpr Index index_along(int axis, const Cell& cell) {
  return axis == 0 ? cell.i : axis == 1 ? cell.j : cell.k;
}
constexpr Index extent_along(int axis, const Extents& extents) {
  return index_along(axis, {extents.height, extents.width, extents.zdim});
}

STENCILCG_INLINE double width_of(const CellWidths::Table& widths, int axis, const Cell& cell) {
  return axis == 0   ? widths.along[0][cell.i]
         : axis == 1 ? widths.along[1][cell.j]
                     : widths.along[2][cell.k];
}

/// Of a cell's sides across an axis.
STENCILCG_INLINE double area_of(const CellWidths::Table& widths, int axis, const Cell& cell) {
  return width_of(widths, axis == 0 ? 1 : 0, cell) * width_of(widths, axis == 2 ? 1 : 2, cell);
}

/// Throws InputError for half a periodic pair.
Periodic periodic_axes(const Boundary& boundary);

/// The sizes of a grid's cells.
class Geometry {
 public:
  Geometry() = default;
  /// Throws InputError for a list of the wrong length, or a width that is not positive.
  Geometry(const ExecutionSpace& space, const Grid& grid, const Spacing& spacing);

  /// Those of this rank's cells. The cell after an axis's last is its first.
  [[nodiscard]] const CellWidths& widths() const { return widths_; }
  [[nodiscard]] const Spacing& spacing() const { return spacing_; }
  /// Of the whole grid.
  [[nodiscard]] double length(int axis) const { return lengths_.at(axis); }
  [[nodiscard]] double volume() const { return length(0) * length(1) * length(2); }

 private:
  Spacing spacing_ = 1.0;
  CellWidths widths_;
  std::array<double, 3> lengths_{};
};

}  // namespace stencilcg::media
