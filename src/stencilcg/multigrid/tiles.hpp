#pragma once

// Temporal blocking, for CPUs only: a lattice goes through several kernels a tile at a time, so
// that all but the first find their arrays in the cache.

#include <functional>
#include <vector>

#include "stencilcg/multigrid/lattice.hpp"

namespace stencilcg::multigrid {

/// One of a sequence. At neighbours it may read only what the one before it wrote, or what none
/// writes.
struct TiledKernel {
  std::function<void()> fill_ghosts;
  /// Takes the nodes of whole packs, and returns their sum.
  std::function<double(int begin, int end)> visit;
};

/// Whether tiles are possible, and quicker than one kernel after the other.
bool suits_tiles(const ExecutionSpace& space, const LatticeShape& shape);

/// For up to four kernels on packs of `span` nodes. Returns the sum of all visits on this rank.
double run_in_tiles(const ExecutionSpace& space, const LatticeShape& shape, int span,
                    const std::vector<TiledKernel>& kernels);

}  // namespace stencilcg::multigrid
