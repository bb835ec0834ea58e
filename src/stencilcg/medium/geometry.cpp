#include "stencilcg/medium/geometry.hpp"

#include <cmath>
#include <numeric>

#include "stencilcg/medium/input.hpp"
#include "stencilcg/runtime/tables.hpp"

namespace stencilcg::media {
namespace {

void require_valid_widths(const Widths& widths, int axis, Index extent) {
  const std::string key = std::string("spacing along ") + axis_names.at(axis);
  if (widths.is_list && std::ssize(widths.values) != extent) {
    throw InputError(key + " has " + std::to_string(widths.values.size()) +
                     " values, but the grid has " + std::to_string(extent) + " cells there");
  }
  // Any product of three is then a normal number.
  constexpr Rule usable{1e-100, 1e100, "positive, from 1e-100 to 1e100"};
  for (const double width : widths.values) {
    if (!usable.allows(width)) {
      throw InputError(key + " holds " + to_text(width) + ", but must be " + usable.demand);
    }
  }
}

}  // namespace

Periodic periodic_axes(const Boundary& boundary) {
  Periodic periodic{};
  for (int face = 0; face < face_count; ++face) {
    if (boundary[face].kind != FaceKind::periodic) continue;
    if (boundary[face ^ 1].kind != FaceKind::periodic) {
      throw InputError(std::string("boundary.") + face_names.at(face) +
                       " is periodic, so boundary." + face_names.at(face ^ 1) + " must be too");
    }
    periodic.at(axis_of(face)) = true;
  }
  return periodic;
}

Geometry::Geometry(const ExecutionSpace& space, const Grid& grid, const Spacing& spacing)
    : spacing_(spacing) {
  const Extents part = grid.local();
  const Cell corner{grid.part().i.begin, grid.part().j.begin, 0};
  std::vector<double> values;
  for (int axis = 0; axis < 3; ++axis) {
    const Widths& along = spacing[axis];
    const Index extent = extent_along(axis, grid.whole());
    require_valid_widths(along, axis, extent);
    lengths_.at(axis) = along.is_list
                            ? std::accumulate(along.values.begin(), along.values.end(), 0.0)
                            : along[0] * static_cast<double>(extent);
    for (Index n = -1; n <= extent_along(axis, part); ++n) {
      values.push_back(along[(index_along(axis, corner) + n + extent) % extent]);
    }
  }
  widths_ = {upload(space, values), part};
}

}  // namespace stencilcg::media
