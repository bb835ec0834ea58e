#pragma once

#include "stencilcg/multigrid/host_graph.hpp"

namespace stencilcg::multigrid {

/// The inverse of a small graph's matrix, row after row. A part without a ground is held at its
/// last node, which gives a symmetric generalised inverse.
///
/// Nodes are eliminated as links and grounds, after Grassmann, Taksar and Heyman, Oper. Res. 33
/// (1985). Nothing is subtracted, so every pivot is accurate at any contrast.
///
/// The node of the greatest mass comes last. The net source that rounding leaves in a floating
/// region gathers there, where it has the least energy.
std::vector<double> dense_inverse(const HostGraph& graph, const std::vector<double>& masses);

}  // namespace stencilcg::multigrid
