#include "stencilcg/multigrid/dense_inverse.hpp"

#include <numeric>

namespace stencilcg::multigrid {
namespace {

/// Takahashi's equations give each row from those after it. `inverse` starts with one over the
/// pivots on its diagonal.
void invert_factors(Index size, const std::vector<double>& factor, std::vector<double>& inverse) {
  for (Index n = size - 1; n >= 0; --n) {
    double* const row = &inverse[n * size];
    const double* const shares = &factor[n * size];
    for (Index next = n + 1; next < size; ++next) {
      if (shares[next] == 0) continue;
      for (Index m = n + 1; m < size; ++m) row[m] += shares[next] * inverse[next * size + m];
    }
    for (Index m = n + 1; m < size; ++m) {
      row[n] += shares[m] * row[m];
      inverse[m * size + n] = row[m];
    }
  }
}

}  // namespace

std::vector<double> dense_inverse(const HostGraph& graph) {
  const Index size = std::ssize(graph.nodes);
  // Above the diagonal: each node's links to later ones, and then their shares of its pivot.
  std::vector<double> links(size * size);
  std::vector<double> grounds;
  auto link = graph.links.begin();
  for (const HostGraph::Node& node : graph.nodes) {
    const Index n = std::ssize(grounds);
    for (const auto end = link + node.degree; link != end; ++link) {
      if (link->neighbour > n) links[n * size + link->neighbour] += link->weight;
    }
    grounds.push_back(node.ground);
  }

  std::vector<double> inverse(size * size);
  for (Index n = 0; n < size; ++n) {
    double* const own = &links[n * size];
    const double pivot = std::accumulate(own + n + 1, own + size, grounds[n]);
    const double reciprocal = pivot > 0 ? 1 / pivot : 0;
    inverse[n * size + n] = reciprocal;
    for (Index next = n + 1; next < size; ++next) {
      own[next] *= reciprocal;
      if (own[next] == 0) continue;
      grounds[next] += own[next] * grounds[n];
      for (Index m = next + 1; m < size; ++m) links[next * size + m] += own[next] * own[m];
    }
  }

  invert_factors(size, links, inverse);
  return inverse;
}

}  // namespace stencilcg::multigrid
