#pragma once

#include <vector>

#include "stencilcg/regions/compaction.hpp"
#include "stencilcg/regions/forest.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg::regions {

/// Cells belong together if the least name to which their links lead is the same. For a symmetric
/// operator, these are the connected components.
struct Components {
  /// For each node: the ground, or else the least node of its component on this rank.
  Table<Node> roots;
  /// The same on all ranks, for each floating component that may lie on several: its root on this
  /// rank, or the ground if it has no cell here.
  std::vector<Node> shared;
};

/// Throws InputError if a rank has more cells than there are Nodes.
template <class Scalar>
Components find_components(const ExecutionSpace& space, const StencilOperator<Scalar>& a);

/// The memory that this takes.
double component_bytes(const Extents& part);

}  // namespace stencilcg::regions
