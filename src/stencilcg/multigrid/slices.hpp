#pragma once

#include "stencilcg/multigrid/arena.hpp"
#include "stencilcg/multigrid/nodes.hpp"

namespace stencilcg::multigrid {

/// Where the entries of rows of any length lie in sliced ELL form (Monakov, Lokhmotov and
/// Avetisyan, HiPEAC 2010). A slice holds the first entry of each of its rows, then the second, and
/// so on, as far as its longest row goes.
template <class Real>
struct Slices {
  /// Those of a slice. A GPU's thread has the loads of one row under way instead.
  using Nodes = NodePack<on_gpu ? 1 : max_lanes<Real>>;
  static constexpr int height = Nodes::span;

  int* starts;  ///< in units of the height
  int count;

  /// With `starts` yet to be filled with each slice's longest row.
  static Slices for_rows(Index rows, Arena& arena) {
    return {arena.take<int>(rows / height + 1), static_cast<int>(rows / height)};
  }
  /// Turns those lengths into starts, and returns the entries of all slices.
  [[nodiscard]] Index lay_out(const ExecutionSpace& space) const {
    return exclusive_scan(space, starts, count) * height;
  }

  /// Those of a row, which lie a height apart.
  [[nodiscard]] STENCILCG_INLINE Interval entries(int row) const {
    const auto slice = static_cast<unsigned>(row) / height;
    const auto lane = static_cast<unsigned>(row) % height;
    return {Index{starts[slice]} * height + lane, Index{starts[slice + 1]} * height + lane};
  }
};

}  // namespace stencilcg::multigrid
