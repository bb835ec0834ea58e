#pragma once

#include <algorithm>

#include "stencilcg/multigrid/arena.hpp"

namespace stencilcg::multigrid {

/// All the memory of a multigrid, which outlives a hierarchy so that the next can use it.
struct Workspace {
  Pool pool;
  Arena kept{pool, Arena::low};      ///< for matrices and transfers
  Arena scratch{pool, Arena::high};  ///< for the set-up's own arrays, and then for the vectors
  Index field_bytes;                 ///< of the operator's fields

  Workspace(const Communicator& ranks, Index expected_bytes, Index field)
      : pool(ranks, expected_bytes), field_bytes(field) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// About what a hierarchy in single precision takes, with so many `nodes` on its finest level,
  /// for a medium with no strong anisotropy. Others take more.
  static Index typical_bytes(Index nodes, bool compact, Index field_bytes) {
    return (compact ? 95 : 62) * nodes + std::max(field_bytes, Index{sizeof(double)} * nodes);
  }
};

}  // namespace stencilcg::multigrid
