#include "stencilcg/multigrid/dense_inverse.hpp"

#include <algorithm>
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

/// Each node's turn, with the lightest first.
std::vector<Index> turns_by(const std::vector<double>& masses) {
  std::vector<Index> nodes(masses.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::ranges::stable_sort(nodes, {}, [&](Index node) { return masses[node]; });
  std::vector<Index> turns(masses.size());
  for (Index turn = 0; const Index node : nodes) turns[node] = turn++;
  return turns;
}

}  // namespace

std::vector<double> dense_inverse(const HostGraph& graph, const std::vector<double>& masses) {
  const Index size = std::ssize(graph.nodes);
  const std::vector<Index> turns = turns_by(masses);
  // Above the diagonal: each node's links to later ones, and then their shares of its pivot.
  std::vector<double> links(size * size);
  std::vector<double> grounds(size);
  auto link = graph.links.begin();
  for (Index node = 0; node < size; ++node) {
    const Index n = turns[node];
    for (const auto end = link + graph.nodes[node].degree; link != end; ++link) {
      const Index other = turns[link->neighbour];
      if (other > n) links[n * size + other] += link->weight;
    }
    grounds[n] = graph.nodes[node].ground;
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
  std::vector<double> by_node;
  by_node.reserve(inverse.size());
  for (const Index row : turns) {
    for (const Index column : turns) by_node.push_back(inverse[row * size + column]);
  }
  return by_node;
}

}  // namespace stencilcg::multigrid
