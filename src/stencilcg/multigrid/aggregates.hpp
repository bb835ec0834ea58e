#pragma once

#include "stencilcg/backend.hpp"

namespace stencilcg::multigrid {

/// Sets of a level's nodes, each of which becomes a node of the next.
struct Aggregates {
  int count = 0;
  int* parents = nullptr;       ///< of each fine node; -1 if the smoother alone serves it
  int* child_starts = nullptr;  ///< of each aggregate, and after the last
  int* children = nullptr;      ///< in ascending order
  /// The aggregate of each coarse node, once the coarse matrix has put them in its order.
  const int* of_node = nullptr;

  [[nodiscard]] STENCILCG_INLINE int size(int aggregate) const {
    return child_starts[aggregate + 1] - child_starts[aggregate];
  }

  template <class Function>
  STENCILCG_INLINE void for_each_child(int aggregate, const Function& function) const {
    const int end = child_starts[aggregate + 1];
    for (int n = child_starts[aggregate]; n < end; ++n) function(children[n]);
  }
};

}  // namespace stencilcg::multigrid
