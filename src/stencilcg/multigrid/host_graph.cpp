#include "stencilcg/multigrid/host_graph.hpp"

#include <numeric>

namespace stencilcg::multigrid {
namespace {

std::vector<int> starts_of(const Communicator& ranks, Index own) {
  std::vector<double> counts(ranks.size() + 1);
  counts[ranks.rank() + 1] = static_cast<double>(own);
  ranks.reduce(Reduction::sum, counts);
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return {counts.begin(), counts.end()};
}

template <class Item>
std::vector<Item> joined(const Communicator& ranks, const std::vector<Item>& own) {
  if (ranks.alone()) return own;
  const std::vector<int> starts = starts_of(ranks, std::ssize(own));
  std::vector<Item> all(starts.back());
  std::vector<Message> parts;
  parts.reserve(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const auto part = std::span(all).subspan(starts[rank], starts[rank + 1] - starts[rank]);
    parts.push_back({rank, std::as_writable_bytes(part)});
  }
  ranks.transport().gather(std::as_bytes(std::span(own)), parts);
  return all;
}

/// The number of each node and ghost among those of all ranks.
std::vector<int> global_numbers(const ExecutionSpace& space, const NodeHalo& halo, Index size,
                                int first, Arena& scratch) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), first);
  if (halo.ranks().alone()) return numbers;
  int* const on_backend = upload(space, numbers, scratch.take<int>(size));
  halo.exchange(space, on_backend);
  return download(space, on_backend, size);
}

template <class Real>
void store_host_rows(const ExecutionSpace& space, const HostGraph::Node* nodes,
                     const HostGraph::Link* links, const Index* link_starts,
                     const Graph<Real>& graph, Place* places) {
  for_each_node(
      space, "stencilcg::multigrid::upload", graph.nodes, KOKKOS_LAMBDA(int n) {
        typename Graph<Real>::RowWriter row(graph, n);
        if (n >= graph.count) return row.finish(0);
        for (Index link = link_starts[n]; link < link_starts[n + 1]; ++link) {
          row.add(static_cast<int>(links[link].neighbour), to_weight<Real>(links[link].weight));
        }
        row.finish(nodes[n].ground);
        places[n] = nodes[n].place;
      });
}

}  // namespace

template <class Real>
HostGraph gather_graph(const ExecutionSpace& space, const Coarsened<Real>& part, Arena& scratch,
                       std::vector<int>& starts) {
  constexpr int height = Graph<Real>::height;
  const Communicator& ranks = part.halo.ranks();
  Graph<Real> graph = part.graph;
  starts = starts_of(ranks, graph.count);
  const auto numbers = global_numbers(space, part.halo, graph.size, starts[ranks.rank()], scratch);
  auto slice_starts = download(space, graph.slices.starts, graph.slices.count + 1);
  auto neighbours = download(space, graph.neighbours, Index{slice_starts.back()} * height);
  auto weights = download(space, graph.weights, std::ssize(neighbours));
  const auto grounds = download(space, graph.ground, graph.count);
  const auto places = download(space, part.places, graph.count);
  graph.slices.starts = slice_starts.data();

  HostGraph own;
  for (int n = 0; n < graph.count; ++n) {
    const Index before = std::ssize(own.links);
    const auto [first, end] = graph.slices.entries(n);
    for (Index entry = first; entry < end && neighbours[entry] != n; entry += height) {
      own.links.push_back({numbers[neighbours[entry]], weights[entry]});
    }
    own.nodes.push_back({grounds[n], places[n], std::ssize(own.links) - before});
  }
  return {joined(ranks, own.nodes), joined(ranks, own.links)};
}

template <class Real>
Coarsened<Real> upload_graph(const ExecutionSpace& space, const HostGraph& host, Arena& arena,
                             Arena& scratch) {
  constexpr int height = Graph<Real>::height;
  auto graph = Graph<Real>::with_nodes(static_cast<int>(host.nodes.size()), 0, arena);
  std::vector<int> lengths(graph.slices.count);
  std::vector<Index> link_starts{0};
  for (int n = 0; n < graph.count; ++n) {
    int& longest = lengths[n / height];
    longest = std::max(longest, static_cast<int>(host.nodes[n].degree));
    link_starts.push_back(link_starts.back() + host.nodes[n].degree);
  }
  upload(space, lengths, graph.slices.starts);
  graph.make_room(space, arena);

  const auto staged = [&]<class Item>(const std::vector<Item>& items) {
    return upload(space, items, scratch.take<Item>(std::ssize(items)));
  };
  auto* const places = scratch.take<Place>(graph.size);
  const auto* const nodes = staged(host.nodes);
  const auto* const links = staged(host.links);
  store_host_rows(space, nodes, links, staged(link_starts), graph, places);
  return {graph, {}, places};
}

template HostGraph gather_graph(const ExecutionSpace&, const Coarsened<float>&, Arena&,
                                std::vector<int>&);
template HostGraph gather_graph(const ExecutionSpace&, const Coarsened<double>&, Arena&,
                                std::vector<int>&);
template Coarsened<float> upload_graph(const ExecutionSpace&, const HostGraph&, Arena&, Arena&);
template Coarsened<double> upload_graph(const ExecutionSpace&, const HostGraph&, Arena&, Arena&);

}  // namespace stencilcg::multigrid
