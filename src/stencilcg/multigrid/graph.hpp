#pragma once

#include "stencilcg/multigrid/matrices.hpp"
#include "stencilcg/multigrid/slices.hpp"

namespace stencilcg::multigrid {

/// The matrix of a coarse level. A node with fewer links than others of its slice is padded with
/// links to itself. Two nodes may have several links.
template <class Real>
struct Graph : NodeArrays<Real> {
  using Nodes = typename Slices<Real>::Nodes;
  using Batch = LinkBatch<Real, on_gpu ? 8 : 1>;
  using LinkSet = std::uint64_t;
  static constexpr int height = Slices<Real>::height;

  int count;  ///< of this rank's nodes, which come first; the ghosts follow the last slice
  Slices<Real> slices;
  int* neighbours;
  Weight<Real>* weights;

  static int first_ghost(int count) { return static_cast<int>(round_up(count, node_alignment)); }

  /// With no room for links yet.
  static Graph with_nodes(int count, Index ghosts, Arena& arena) {
    const Index end = first_ghost(count);
    const Index size = end + ghosts;
    return {{{0, end}, size, arena.take<Weight<Real>>(size), arena.take<Weight<Real>>(size)},
            count,
            Slices<Real>::for_rows(end, arena),
            nullptr,
            nullptr};
  }
  /// Once the slices hold their lengths.
  void make_room(const ExecutionSpace& space, Arena& arena) {
    const Index entries = slices.lay_out(space);
    neighbours = arena.take<int>(entries);
    weights = arena.take<Weight<Real>>(entries);
  }

  /// Stores one node's links in turn, and then its ground. A ghost has neither.
  class RowWriter {
   public:
    STENCILCG_INLINE RowWriter(const Graph& graph, int node)
        : graph_(graph),
          node_(node),
          room_(node < graph.nodes.end ? graph.slices.entries(node) : Interval{}) {}

    STENCILCG_INLINE void add(int neighbour, Weight<Real> weight) {
      graph_.neighbours[room_.begin] = neighbour;
      graph_.weights[room_.begin] = weight;
      room_.begin += height;
      positive_ += weight > 0 ? static_cast<Real>(weight) : 0;
    }
    STENCILCG_INLINE void finish(double ground) {
      while (room_.begin < room_.end) add(node_, to_weight<Real>(0));
      graph_.ground[node_] = to_weight<Real>(ground);
      graph_.diagonal[node_] = to_weight<Real>(positive_ + (ground > 0 ? ground : 0));
    }

   private:
    const Graph& graph_;
    int node_;
    Interval room_;
    Real positive_ = 0;
  };

  template <class AnyBatch = Batch, class Function>
  STENCILCG_INLINE void for_each_batch(int n, const Function& function) const {
    const auto [first, end] = slices.entries(n);
    const int* others = neighbours + first;
    const Weight<Real>* own = weights + first;
    for (auto left = static_cast<int>((end - first) / height); left > 0; left -= AnyBatch::count) {
      AnyBatch links;
      STENCILCG_UNROLL
      for (int link = 0; link < AnyBatch::count; ++link) {
        links.others[link] = link < left ? others[link * height] : n;
        links.weights[link] = link < left ? static_cast<Real>(own[link * height]) : 0;
      }
      function(links);
      others += AnyBatch::count * height;
      own += AnyBatch::count * height;
    }
  }

  [[nodiscard]] STENCILCG_INLINE int neighbour(int n, int link) const {
    return neighbours[slices.entries(n).begin + link * height];
  }

  /// A coarse level is defined by its rounded weights, so those are exact.
  template <bool Exact = true>
  [[nodiscard]] STENCILCG_INLINE auto product(Nodes at, const Real* x) const {
    const auto own = at.load(x);
    auto sum = at.load(this->ground) * own;
    if constexpr (on_gpu) {
      const auto add = [&](const auto& links) {
        STENCILCG_UNROLL
        for (int n = 0; n < links.count; ++n)
          sum[0] += links.weights[n] * (own[0] - x[links.others[n]]);
      };
      // A small level takes as long as the loads of its longest row wait for each other.
      if (slices.entries(at.first).size() > Batch::count * height) {
        for_each_batch<LinkBatch<Real, 3 * Batch::count>>(at.first, add);
      } else {
        for_each_batch(at.first, add);
      }
    } else {
      const auto [first, end] = slices.entries(at.first);
      for (Index entry = first; entry < end; entry += height) {
        sum += Nodes{}.load(weights + entry) * (own - Nodes{}.gather(x, neighbours + entry));
      }
    }
    return sum;
  }
};

}  // namespace stencilcg::multigrid
