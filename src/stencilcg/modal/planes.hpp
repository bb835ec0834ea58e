#pragma once

// After the sine transform each mode is a 2-D problem. A few modes make a group, whose values lie
// side by side at each point of a plane, so that one pack and one set of coefficients serve them.

#include "stencilcg/grid/layout.hpp"

namespace stencilcg::modal {

/// A pack of modes at one point: `lane` is its first within `group`.
struct Point {
  int group, lane, i, j;
};

/// How modes are grouped. Even groups hold the modes that are symmetric about the middle of a
/// column and odd groups the others, since the transform computes the two kinds apart.
struct Modes {
  Index count;
  int group_size;

  /// Takes the largest group that adds at most half as many modes again in padding.
  template <class Scalar>
  static Modes of(Index zdim) {
    // A GPU reads whole 128-byte lines.
    constexpr int largest = on_gpu ? 128 / sizeof(Scalar) : max_lanes<Scalar>;
    for (int size = largest; size >= max_lanes<Scalar>; size /= 2) {
      const Modes modes{zdim, size};
      if (2 * modes.padded() <= 3 * zdim) return modes;
    }
    return {zdim, 1};
  }

  [[nodiscard]] STENCILCG_INLINE Index groups() const {
    return divide_up((count + 1) / 2, group_size) + divide_up(count / 2, group_size);
  }
  [[nodiscard]] Index padded() const { return groups() * group_size; }

  /// The mode in a lane of a group; `count` or more in padding.
  [[nodiscard]] STENCILCG_INLINE Index mode(Index group, Index lane) const {
    return 2 * (group / 2 * group_size + lane) + group % 2;
  }

  [[nodiscard]] STENCILCG_INLINE Point point(int mode, int i, int j) const {
    return {2 * (mode / 2 / group_size) + mode % 2, mode / 2 % group_size, i, j};
  }

  /// Calls `function` with the lanes of a pack of modes as a compile-time constant.
  template <class Scalar, class Function>
  void with_lanes(const Function& function) const {
    if (group_size == 1) return function(std::integral_constant<int, 1>{});
    function(std::integral_constant<int, max_lanes<Scalar>>{});
  }
};

/// One plane for each of some groups, in memory that another object owns. Zeros surround each
/// plane; one row's or plane's last are the next one's first.
template <class Scalar>
struct Planes {
  Scalar* data;
  int height, width, group_size;

  /// The planes of a grid's modes, as yet without memory.
  static Planes of(const Extents& grid) {
    return {nullptr, static_cast<int>(grid.height), static_cast<int>(grid.width),
            Modes::of<Scalar>(grid.zdim).group_size};
  }

  [[nodiscard]] STENCILCG_INLINE Index row_stride() const {
    return (width + Index{1}) * group_size;
  }
  [[nodiscard]] STENCILCG_INLINE Index plane_stride() const {
    return (height + Index{1}) * row_stride();
  }

  /// The values that `groups` planes take, in whole cache lines.
  [[nodiscard]] Index size(Index groups) const {
    constexpr Index line = 128 / sizeof(Scalar);
    return divide_up(groups * plane_stride() + row_stride() + group_size, line) * line;
  }

  [[nodiscard]] STENCILCG_INLINE Scalar* at(const Point& p) const {
    return data + p.group * plane_stride() + (p.i + Index{1}) * row_stride() +
           (p.j + Index{1}) * group_size + p.lane;
  }

  /// The planes from `group` on, numbered from 0 again.
  [[nodiscard]] Planes from(Index group) const {
    return {data + group * plane_stride(), height, width, group_size};
  }
};

/// One value for each mode of some groups.
template <class Scalar>
struct ModeValues {
  Scalar* data;
  int group_size;

  [[nodiscard]] STENCILCG_INLINE Scalar* at(const Point& p) const {
    return data + Index{p.group} * group_size + p.lane;
  }

  [[nodiscard]] ModeValues from(Index group) const {
    return {data + group * group_size, group_size};
  }
};

}  // namespace stencilcg::modal
