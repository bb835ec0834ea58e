#include "stencilcg/multigrid/aggregation.hpp"

#include <cmath>
#include <limits>

#include "stencilcg/kernels/union_find.hpp"

// Kernels that visit every link do so without branches, which the links would leave to chance.

namespace stencilcg::multigrid {
namespace {

/// Decides which links may merge their nodes. Only nodes that are `Merged` already have masses.
template <class Real, bool Merged>
struct Strength {
  /// Each node's largest link. It is infinite at those that take no part, so that no link of theirs
  /// is strong.
  Real* largest;
  const Real* masses;

  static constexpr bool merged = Merged;
  static constexpr Real share = 0.2;
  /// Two cubes of 2 x 2 x 2 cells have 6, and two lines of two cells have 2.
  static constexpr Real worst_quality = 5;

  [[nodiscard]] STENCILCG_INLINE bool takes_part(int n) const { return largest[n] < INFINITY; }

  /// Whether the smoother can remove the difference between the two.
  [[nodiscard]] STENCILCG_INLINE bool smoothable(int a, int b, Real weight) const {
    return !Merged || worst_quality * (weight / masses[a] + weight / masses[b]) >= 1;
  }

  [[nodiscard]] STENCILCG_INLINE bool strong(int a, int b, Real weight) const {
    const Real own = largest[a];
    const Real other = largest[b];
    const bool large = weight >= share * (own > other ? own : other);
    // Without a branch, so that loops over nodes vectorise.
    return (static_cast<int>(large) & static_cast<int>(smoothable(a, b, weight))) != 0;
  }

  /// A share of a node's mass counts as a link, or a light node could tie two heavy ones together,
  /// whose difference no level would then see.
  template <class Matrix>
  STENCILCG_INLINE void find_largest(const Matrix& matrix, int n) const {
    const Real diagonal = matrix.diagonal[n];
    Real greatest = Merged ? masses[n] / 10 : 0;
    Real sum = 0;
    for_each_link(matrix, n, [&](int /*other*/, Real weight) {
      greatest = weight > greatest ? weight : greatest;
      sum += weight > 0 ? weight : 0;
    });
    // The smoother alone serves a node whose diagonal dominates.
    const int in_play =
        static_cast<int>(diagonal > 0) & static_cast<int>(Merged || diagonal < 5 * sum);
    largest[n] = in_play != 0 ? greatest : INFINITY;
  }
};

/// Grows with the smallest aligned box that holds two places with this `difference`.
STENCILCG_INLINE int box_of(Place difference) {
  constexpr Place along_k = 0x1249249249249249U;
  return highest_bit(((difference | difference >> 1U | difference >> 2U) & along_k) | 1U);
}

/// The steps by which a level's nodes fall into sets, each a kernel.
template <class Matrix, class AnyStrength>
struct Grouping {
  using Real = typename Matrix::Real;
  using LinkSet = typename Matrix::LinkSet;
  using Bits = std::common_type_t<LinkSet, unsigned>;
  /// The last bit of a set of links says that a node is alone. Links past it merge nothing.
  static constexpr Bits alone = Bits{1} << (std::numeric_limits<LinkSet>::digits - 1);
  static constexpr int no_box = 64;

  Matrix matrix;
  AnyStrength strength;
  const Place* places;
  std::uint8_t* boxes;
  LinkSet* links;
  int* labels;  ///< a UnionFind's parents; -1 for a node that takes no part

  /// For the places that lie outside the level's own nodes.
  STENCILCG_INLINE void leave_out(int n) const {
    strength.largest[n] = INFINITY;
    boxes[n] = no_box;
    labels[n] = -1;
  }

  /// Finds a node's box, and its strong links in that.
  STENCILCG_INLINE void choose_box(int n) const {
    int least = no_box;
    Bits inside = 0;
    Bits bit = 1;
    for_each_link(matrix, n, [&](int other, Real weight) {
      const int box = box_of(places[n] ^ places[other]) |
                      (all_if(!strength.strong(n, other, weight)) & 2 * no_box);
      inside = (inside & all_if<Bits>(box >= least)) | (bit & all_if<Bits>(box <= least));
      least = box < least ? box : least;
      bit <<= 1U;
    });
    boxes[n] = static_cast<std::uint8_t>(least);
    links[n] = static_cast<LinkSet>(inside & ~alone);
  }

  /// A link merges if it lies in the boxes of both its ends. The least node that one leads to
  /// becomes the label, which needs no lock. This keeps the other such links to lesser nodes.
  STENCILCG_INLINE void label(int n) const {
    const int box = boxes[n];
    int least = n;
    Bits merging = 0;
    Bits back = 0;
    Bits to_least = 0;
    Bits bit = 1;
    for_each_link(matrix, n, [&](int other, Real /*weight*/) {
      const Bits merges = links[n] & bit & all_if<Bits>(boxes[other] == box);
      const int candidate = other | (all_if(merges == 0) & std::numeric_limits<int>::max());
      merging |= merges;
      back |= merges & all_if<Bits>(other < n);
      to_least ^= (to_least ^ bit) & all_if<Bits>(candidate < least);
      least = candidate < least ? candidate : least;
      bit <<= 1U;
    });
    const bool takes_part = strength.takes_part(n);
    labels[n] = least | all_if(!takes_part);
    links[n] = static_cast<LinkSet>(
        (back & ~to_least) | (alone & all_if<Bits>(merging == 0) & all_if<Bits>(takes_part)));
  }

  STENCILCG_INLINE void join(int n) const {
    const UnionFind<int> sets(labels);
    if (links[n] == alone) return sets.join(n, leader(n));
    for_each_bit(Bits{links[n]}, [&](int link) { sets.join(n, matrix.neighbour(n, link)); });
  }

  /// The neighbour that a node follows if it is left alone, or else itself. In a second pass, one
  /// whose partner may be on another rank stays alone, or the aggregates at a cut would grow too
  /// long.
  [[nodiscard]] STENCILCG_INLINE int leader(int n) const {
    int found = n;
    const Real least = strength.share * strength.largest[n];
    Real strongest = least;
    int cut_off = 0;
    for_each_link(matrix, n, [&](int other, Real weight) {
      // Equals must not follow each other, or a whole line could become one aggregate.
      const int strong = all_if(strength.strong(n, other, weight));
      const int may_lead = all_if(strength.takes_part(other)) &
                           ((strong & all_if(boxes[other] < boxes[n])) |
                            (~strong & all_if(strength.smoothable(n, other, weight))));
      const Real offer = weight * static_cast<Real>(may_lead & 1);
      found ^= (found ^ other) & all_if(offer > strongest);
      strongest = offer > strongest ? offer : strongest;
      cut_off |= all_if(weight > least) & all_if(matrix.diagonal[other] == 0);
    });
    return AnyStrength::merged && cut_off != 0 ? n : found;
  }
};

/// Leaves the least node of its set as each node's label.
template <class AnyGrouping>
void group(const ExecutionSpace& space, const AnyGrouping& steps) {
  const Interval nodes = steps.matrix.nodes;
  for_each_node(
      space, "stencilcg::multigrid::leave_out", {0, steps.matrix.size - nodes.size()},
      KOKKOS_LAMBDA(int n) {
        steps.leave_out(n < nodes.begin ? n : n + static_cast<int>(nodes.size()));
      });
  for_each_node<true>(
      space, "stencilcg::multigrid::largest", nodes,
      KOKKOS_LAMBDA(int n) { steps.strength.find_largest(steps.matrix, n); });
  for_each_node<true>(
      space, "stencilcg::multigrid::boxes", nodes, KOKKOS_LAMBDA(int n) { steps.choose_box(n); });
  for_each_node<true>(
      space, "stencilcg::multigrid::label", nodes, KOKKOS_LAMBDA(int n) { steps.label(n); });
  for_each_node(
      space, "stencilcg::multigrid::join", nodes, KOKKOS_LAMBDA(int n) { steps.join(n); });
  int* const labels = steps.labels;
  for_each_node(
      space, "stencilcg::multigrid::flatten", nodes, KOKKOS_LAMBDA(int n) {
        if (labels[n] >= 0) UnionFind<int>(labels).flatten(n);
      });
}

/// Most lists are short, and nearly in order.
STENCILCG_INLINE void shell_sort(int* values, int count) {
  for (int gap = count > 12 ? count / 3 : 1; gap > 0; gap = gap == 2 ? 1 : gap / 3) {
    for (int next = gap; next < count; ++next) {
      const int value = values[next];
      int at = next;
      for (; at >= gap && values[at - gap] > value; at -= gap) values[at] = values[at - gap];
      values[at] = value;
    }
  }
}

static_assert(node_alignment % Enumeration::word_bits == 0);

struct RootWord {
  const int* labels;

  KOKKOS_FUNCTION std::uint32_t operator()(int first) const {
    std::uint32_t word = 0;
    for (int bit = 0; bit < Enumeration::word_bits; ++bit) {
      word |= static_cast<std::uint32_t>(labels[first + bit] == first + bit) << bit;
    }
    return word;
  }
};

/// Numbers the sets in the order of their least nodes, and turns the labels into parents.
/// `positions` is room for a number at each node.
Aggregates number_sets(const ExecutionSpace& space, const Interval& nodes, int* labels,
                       int* positions, Arena& scratch) {
  const Enumeration roots = enumerate(space, nodes.end, RootWord{labels}, scratch);
  const Aggregates aggregates{roots.count, labels, scratch.take<int>(roots.count + 1),
                              scratch.take<int>(nodes.size())};
  int* const starts = aggregates.child_starts;
  fill(space, starts, roots.count, 0);
  for_each_node(
      space, "stencilcg::multigrid::parents", nodes, KOKKOS_LAMBDA(int n) {
        if (labels[n] < 0) return;
        const int parent = labels[n] = roots.number(labels[n]);
        positions[n] = Kokkos::atomic_fetch_add(starts + parent, 1);
      });
  exclusive_scan(space, starts, roots.count);
  for_each_node(
      space, "stencilcg::multigrid::list_children", nodes, KOKKOS_LAMBDA(int n) {
        if (labels[n] >= 0) aggregates.children[starts[labels[n]] + positions[n]] = n;
      });
  // Threads arrive in any order, but sums over the children must not.
  for_each_node(
      space, "stencilcg::multigrid::sort_children", {0, roots.count}, KOKKOS_LAMBDA(int parent) {
        shell_sort(aggregates.children + starts[parent], aggregates.size(parent));
      });
  return aggregates;
}

template <bool Merged, LevelMatrix Matrix, class Real = typename Matrix::Real>
Aggregates aggregates_of(const ExecutionSpace& space, const Matrix& matrix, const Place* places,
                         const Real* masses, Arena& arena, Arena& scratch) {
  const Index size = matrix.size;
  int* const labels = arena.take<int>(size);
  auto* const largest = scratch.take<Real>(size);
  const Arena::Mark mark = scratch.mark();
  group(space,
        Grouping<Matrix, Strength<Real, Merged>>{matrix,
                                                 {largest, masses},
                                                 places,
                                                 scratch.take<std::uint8_t>(size),
                                                 scratch.take<typename Matrix::LinkSet>(size),
                                                 labels});
  scratch.rewind(mark);
  return number_sets(space, matrix.nodes, labels, reinterpret_cast<int*>(largest), scratch);
}

}  // namespace

template <class Real>
Aggregates aggregate(const ExecutionSpace& space, const AnyMatrix<Real>& matrix,
                     const Place* places, Arena& arena, Arena& scratch) {
  return std::visit(
      [&]<class Matrix>(const Matrix& form) {
        return aggregates_of<false, Matrix, Real>(space, form, places, nullptr, arena, scratch);
      },
      matrix);
}

template <class Real>
Aggregates aggregate_again(const ExecutionSpace& space, const Graph<Real>& graph,
                           const Place* places, const Real* masses, Arena& scratch) {
  return aggregates_of<true>(space, graph, places, masses, scratch, scratch);
}

template Aggregates aggregate(const ExecutionSpace&, const AnyMatrix<float>&, const Place*, Arena&,
                              Arena&);
template Aggregates aggregate(const ExecutionSpace&, const AnyMatrix<double>&, const Place*, Arena&,
                              Arena&);
template Aggregates aggregate_again(const ExecutionSpace&, const Graph<float>&, const Place*,
                                    const float*, Arena&);
template Aggregates aggregate_again(const ExecutionSpace&, const Graph<double>&, const Place*,
                                    const double*, Arena&);

}  // namespace stencilcg::multigrid
