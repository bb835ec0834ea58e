#pragma once

#include "stencilcg/multigrid/arena.hpp"

namespace stencilcg::multigrid {

/// About what a hierarchy in single precision takes for a medium with no strong anisotropy. Others
/// take more.
struct Footprint {
  Index kept, scratch;

  /// For a finest level of so many `nodes`, beside a field of `field_bytes`.
  static Footprint of(Index nodes, bool compact, Index field_bytes) {
    return {(compact ? 70 : 37) * nodes,
            std::max(field_bytes, Index{sizeof(double)} * nodes) + 25 * nodes};
  }
};

/// All the memory of a multigrid, which outlives a hierarchy so that the next can use it.
struct Workspace {
  Arena kept;     ///< for matrices and transfers
  Arena scratch;  ///< for the set-up's own arrays, and then for the vectors

  Workspace(const Communicator& ranks, const Footprint& expected)
      : kept(ranks, expected.kept), scratch(ranks, expected.scratch) {}
};

}  // namespace stencilcg::multigrid
