#include "stencilcg/multigrid/galerkin.hpp"

namespace stencilcg::multigrid {
namespace {

/// Adds up the links of one aggregate by their other ends.
class LinkSums {
 public:
  static constexpr int capacity = 64;

  STENCILCG_INLINE void add(int other, double weight) {
    int at = count_;
    others_[count_] = other;
    weights_[count_] = 0;
    if constexpr (on_gpu) {
      // With no way out, these loads need not wait for each other.
      for (int n = 0; n < count_; ++n) at = others_[n] == other ? n : at;
    } else {
      for (at = 0; others_[at] != other;) ++at;
    }
    weights_[at] += weight;
    count_ += at == count_ ? 1 : 0;
  }

  [[nodiscard]] STENCILCG_INLINE int room() const { return capacity - count_; }

  template <class Function>
  STENCILCG_INLINE void flush(const Function& function) {
    for (int n = 0; n < count_; ++n) function(others_[n], weights_[n]);
    count_ = 0;
  }

 private:
  int count_ = 0;
  int others_[capacity];
  double weights_[capacity];
};

/// Calls `function(neighbour, weight)` for each link of an aggregate, and returns its ground. One
/// with too many neighbours to hold may link some of them more than once, each time rounded apart.
template <class Matrix, class Function>
STENCILCG_INLINE double coarse_row(const Matrix& fine, const Aggregates& aggregates, int own,
                                   const Function& function) {
  using Batch = typename Matrix::Batch;
  LinkSums sums;
  double ground = 0;
  aggregates.for_each_child(own, [&](int child) {
    ground += fine.ground[child];
    fine.for_each_batch(child, [&](const Batch& links) {
      if (sums.room() < Batch::count) sums.flush(function);
      int parents[Batch::count];
      STENCILCG_UNROLL
      for (int n = 0; n < Batch::count; ++n) parents[n] = aggregates.parents[links.others[n]];
      STENCILCG_UNROLL
      for (int n = 0; n < Batch::count; ++n) {
        if (parents[n] == own || links.weights[n] == 0) continue;
        if (parents[n] < 0) {
          ground += links.weights[n];
        } else {
          sums.add(parents[n], links.weights[n]);
        }
      }
    });
  });
  sums.flush(function);
  return ground;
}

/// The coarse rows by aggregate, before their lengths tell where they belong. It holds `width`
/// links of each, and the few longer rows are worked out again.
template <class Real>
struct DraftRows {
  static constexpr int height = Graph<Real>::height;
  static constexpr int size_bits = 4;

  int width;
  int* neighbours;
  Weight<Real>* weights;
  Real* grounds;
  int* keys;  ///< a row's length, and in the lowest bits about its aggregate's size

  static DraftRows make(int count, Index room, Arena& scratch) {
    constexpr Index link_bytes = sizeof(int) + sizeof(Weight<Real>);
    const Index rows = round_up(count, height);
    const Index width =
        room == 0 ? 0 : std::clamp<Index>(room / (link_bytes * rows + 1), 10, LinkSums::capacity);
    return {static_cast<int>(width), scratch.take<int>(rows * width),
            scratch.take<Weight<Real>>(rows * width), scratch.take<Real>(count),
            scratch.take<int>(count)};
  }

  [[nodiscard]] STENCILCG_INLINE Index entry(unsigned row, int link) const {
    return (Index{row / height} * width + link) * height + row % height;
  }
  [[nodiscard]] STENCILCG_INLINE int length(int row) const { return keys[row] >> size_bits; }
};

template <class Matrix, class Real = typename Matrix::Real>
void draft_rows(const ExecutionSpace& space, const Matrix& fine, const Aggregates& aggregates,
                const DraftRows<Real>& draft) {
  const auto draft_row = KOKKOS_LAMBDA(int n) {
    int length = 0;
    draft.grounds[n] =
        static_cast<Real>(coarse_row(fine, aggregates, n, [&](int other, double weight) {
          if (length < draft.width) {
            draft.neighbours[draft.entry(n, length)] = other;
            draft.weights[draft.entry(n, length)] = to_weight<Real>(weight);
          }
          ++length;
        }));
    constexpr int most = (1 << DraftRows<Real>::size_bits) - 1;
    draft.keys[n] = length * (most + 1) + (aggregates.size(n) < most ? aggregates.size(n) : most);
  };
  for_each_node(space, "stencilcg::multigrid::galerkin", {0, aggregates.count}, draft_row, 16);
}

/// Sorts nearby rows by their keys, so that slices need little padding (SELL-C-sigma: Kreutzer et
/// al., SIAM J. Sci. Comput. 36, 2014), and gives each slice its length.
template <class Real>
void sort_rows(const ExecutionSpace& space, int count, const DraftRows<Real>& draft,
               const Slices<Real>& slices, int* node_of, int* of_node) {
  constexpr int window = 256;
  for_each_node(
      space, "stencilcg::multigrid::sort_rows", {0, Index{slices.count} * Slices<Real>::height},
      KOKKOS_LAMBDA(int n) {
        int node = n;
        if (n < count) {
          node = n / window * window;
          const int own = draft.keys[n];
          for (int other = node, end = node + window < count ? node + window : count; other < end;
               ++other) {
            node += draft.keys[other] + (other < n ? 1 : 0) > own ? 1 : 0;
          }
          node_of[n] = node;
          of_node[node] = n;
        }
        if (node % Slices<Real>::height == 0) {
          slices.starts[node / Slices<Real>::height] = n < count ? draft.length(n) : 0;
        }
      });
}

template <class Matrix, class Real = typename Matrix::Real>
void store_rows(const ExecutionSpace& space, const Matrix& fine, const Aggregates& aggregates,
                const DraftRows<Real>& draft, const int* node_of, const Graph<Real>& coarse) {
  const auto store_row = KOKKOS_LAMBDA(int n) {
    typename Graph<Real>::RowWriter row(coarse, n);
    if (n >= aggregates.count) return row.finish(0);
    const auto add = [&](int other, Weight<Real> weight) {
      row.add(other < aggregates.count ? node_of[other] : other, weight);
    };
    const int own = aggregates.of_node[n];
    const int length = draft.length(own);
    if (length > draft.width) {
      coarse_row(fine, aggregates, own,
                 [&](int other, double weight) { add(other, to_weight<Real>(weight)); });
    } else {
      for (int link = 0; link < length; ++link) {
        add(draft.neighbours[draft.entry(own, link)], draft.weights[draft.entry(own, link)]);
      }
    }
    row.finish(draft.grounds[own]);
  };
  for_each_node(space, "stencilcg::multigrid::store_rows", {0, coarse.size}, store_row, 4);
}

/// A node's heaviest child tells where it lies, as a light one may have come from another box.
template <class Real>
void inherit(const ExecutionSpace& space, const Weight<Real>* diagonal, const Place* fine_places,
             const Aggregates& aggregates, const int* node_of, const Coarsened<Real>& coarse) {
  Place* const places = coarse.places;
  Real* const masses = coarse.masses;
  for_each_node(
      space, "stencilcg::multigrid::inherit", {0, coarse.graph.size}, KOKKOS_LAMBDA(int n) {
        if (n >= aggregates.count) {
          masses[n] = 1;
          return;
        }
        Real mass = 0;
        Real greatest = 0;
        int heaviest = 0;
        aggregates.for_each_child(n, [&](int child) {
          const Real own = diagonal[child];
          mass += own;
          heaviest ^= (heaviest ^ child) & all_if(own > greatest);
          greatest = own > greatest ? own : greatest;
        });
        places[node_of[n]] = fine_places[heaviest];
        masses[node_of[n]] = mass;
      });
}

template <LevelMatrix Matrix, class Real = typename Matrix::Real>
Coarsened<Real> contraction(const ExecutionSpace& space, const Matrix& fine, const NodeHalo& halo,
                            const Place* places, Aggregates& aggregates, Arena& arena,
                            Arena& scratch) {
  const int count = aggregates.count;
  NodeHalo coarse_halo =
      halo.coarsened(space, aggregates.parents, Graph<Real>::first_ghost(count), arena);
  auto graph = Graph<Real>::with_nodes(count, coarse_halo.remote_ghosts(), arena);
  // The finest level needs most of the scratch memory for other arrays. A graph that is made there
  // needs the rest, so all its rows are worked out twice.
  const bool temporary = &arena == &scratch;
  const Index room =
      scratch.pool().expected_bytes() / (std::is_same_v<Matrix, Graph<Real>> ? 4 : 8);
  const auto draft = DraftRows<Real>::make(count, temporary ? 0 : room, scratch);
  int* const node_of = scratch.take<int>(count);
  int* const of_node = scratch.take<int>(count);
  aggregates.of_node = of_node;

  draft_rows(space, fine, aggregates, draft);
  sort_rows(space, count, draft, graph.slices, node_of, of_node);
  graph.make_room(space, arena);
  store_rows(space, fine, aggregates, draft, node_of, graph);
  coarse_halo.renumber(space, node_of);
  halo.orphan_ghosts(space, aggregates.parents);

  Coarsened<Real> coarse{graph, std::move(coarse_halo), scratch.take<Place>(graph.size),
                         scratch.take<Real>(graph.size)};
  inherit<Real>(space, fine.diagonal, places, aggregates, node_of, coarse);
  return coarse;
}

}  // namespace

template <class Real>
Coarsened<Real> contract(const ExecutionSpace& space, const AnyMatrix<Real>& fine,
                         const NodeHalo& halo, const Place* places, Aggregates& aggregates,
                         Arena& arena, Arena& scratch) {
  return std::visit(
      [&](const auto& form) {
        return contraction(space, form, halo, places, aggregates, arena, scratch);
      },
      fine);
}

template Coarsened<float> contract(const ExecutionSpace&, const AnyMatrix<float>&, const NodeHalo&,
                                   const Place*, Aggregates&, Arena&, Arena&);
template Coarsened<double> contract(const ExecutionSpace&, const AnyMatrix<double>&,
                                    const NodeHalo&, const Place*, Aggregates&, Arena&, Arena&);

}  // namespace stencilcg::multigrid
