#include "stencilcg/regions/components.hpp"

#include <limits>
#include <map>

#include "stencilcg/grid/findings.hpp"
#include "stencilcg/regions/bridges.hpp"
#include "stencilcg/regions/exits.hpp"

namespace stencilcg::regions {
namespace {

constexpr int west = 0;
constexpr int north = 3;
constexpr int bottom = 4;

/// The links between a rank's cells, by their Exits.
struct LinkGraph {
  Numbering numbering;
  bool periodic_k;
  const Exits* exits;  ///< by node

  [[nodiscard]] STENCILCG_INLINE Cell neighbour(const Cell& cell, int slot) const {
    Cell other = step(cell, slot);
    const Index zdim = numbering.whole.zdim;
    if (periodic_k) other.k = other.k < 0 ? zdim - 1 : other.k == zdim ? 0 : other.k;
    return other;
  }

  /// Whether an exit in this slot, which leads to `other`, is a bridge.
  [[nodiscard]] STENCILCG_INLINE bool bridges(int slot, const Cell& other) const {
    return !numbering.own().holds(other) ||
           (exits[numbering.node(other)] & exit_in(opposite(slot))) == 0;
  }

  /// Whether a node and its neighbour in this slot are linked both ways.
  [[nodiscard]] STENCILCG_INLINE bool mutual(Node node, int slot, Node other) const {
    return (exits[node] >> slot & exits[other] >> opposite(slot) & 1U) != 0;
  }
};

/// The exits of a column and of those beside it, for a loop along k without branches.
class ColumnExits {
 public:
  STENCILCG_INLINE ColumnExits(const LinkGraph& graph, Index i, Index j)
      : own_(graph.exits + graph.numbering.node({i, j, 0})) {
    STENCILCG_UNROLL
    for (int slot = 0; slot < side_count; ++slot) {
      const Cell other = step({i, j, 0}, slot);
      const bool here = graph.numbering.own().holds(other);
      sides_[slot] = here ? graph.exits + graph.numbering.node(other) : own_;
      if (!here) in_part_ &= ~exit_in(slot);
    }
  }

  /// A cell's links to lesser cells that it must still join; and `to_ground` if it has one that is
  /// not mutual within this rank's part. `below` and `above` wrap round at the ends.
  [[nodiscard]] STENCILCG_INLINE Exits tasks(Index k, Index below, Index above) const {
    const Exits own = own_[k];
    const Exits lower = own_[below];
    Exits returned = back(lower, bottom) | back(own_[above], opposite(bottom));
    STENCILCG_UNROLL
    for (int slot = 0; slot < side_count; ++slot) returned |= back(sides_[slot][k], slot);
    const Exits mutual = own & returned & in_part_;

    // `plant` joins a cell to the one below. The link between two of those may then do for both.
    const Exits stacked = all_if<Exits>((mutual & exit_in(bottom)) != 0) & all_if<Exits>(below < k);
    Exits joined = exit_in(bottom) & all_if<Exits>((own & to_ground) == 0);
    for (const int slot : {west, north}) {
      const Exits other = sides_[slot][below];
      const bool other_stacked = (sides_[slot][k] & back(other, bottom)) != 0;
      joined |= lower & back(other, slot) & all_if<Exits>(other_stacked);
    }
    constexpr Exits lesser = exit_in(west) | exit_in(north) | exit_in(bottom);
    return (mutual & lesser & ~(joined & stacked)) |
           (to_ground & all_if<Exits>((own & ~to_ground) != mutual));
  }

 private:
  static constexpr int side_count = 4;

  /// The exit in a slot, if the neighbour there has the `other` exits and so leads back.
  STENCILCG_INLINE static Exits back(Exits other, int slot) {
    return exit_in(slot) & all_if<Exits>((other & exit_in(opposite(slot))) != 0);
  }

  const Exits* own_;
  const Exits* sides_[side_count] = {};
  Exits in_part_ = to_ground - 1;
};

/// A fixed cell counts as the ground.
template <class Scalar>
void find_exits(const ExecutionSpace& space, const StencilOperator<Scalar>& a, Exits* exits) {
  const FreeLinks<Scalar> links(a);
  const IsFixed fixed(a);
  const auto numbering = Numbering::of(a.grid());
  for_each_segment(
      space, "stencilcg::regions::exits", numbering.own(),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Exits* const column = exits + numbering.node({i, j, 0});
        const FreeLinks<Scalar> own = links;  // which the stores cannot alias
        own.for_each(i, j, k, [&](const Cell& cell, const Links<double>& c) {
          column[cell.k] = exits_of(c);
        });
        fixed.overwrite(i, j, k, column, to_ground);
      });
}

/// Starts each cell in the set of the one below, if they are linked both ways.
void plant(const ExecutionSpace& space, const LinkGraph& graph, const Table<Node>& parents) {
  Kokkos::deep_copy(space, Kokkos::subview(parents, ground_node), ground_node);
  for_each_segment(
      space, "stencilcg::regions::plant", graph.numbering.own(),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Node node = graph.numbering.node({i, j, k.begin});
        Node below = node - 1;
        for (Index n = k.begin; n < k.end; ++n, ++node) {
          const Node linked = all_if<Node>(n > 0 && graph.mutual(node, bottom, node - 1));
          below = parents(node) = (node ^ ((node ^ below) & linked)) &
                                  all_if<Node>((graph.exits[node] & to_ground) == 0);
        }
      });
}

/// Joins the cells that are linked both ways. Returns whether any rank has other links.
bool join_mutual(const ExecutionSpace& space, const Communicator& ranks, const LinkGraph& graph,
                 const Forest& forest) {
  const Index zdim = graph.numbering.whole.zdim;
  const auto join = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    const ColumnExits column(graph, i, j);
    const Index inner_end = k.end < zdim ? k.end : zdim - 1;
    Exits tasks[SegmentVisitor<void*>::length] = {};
    STENCILCG_INDEPENDENT
    for (Index n = k.begin > 0 ? k.begin : 1; n < inner_end; ++n) {
      tasks[n - k.begin] = column.tasks(n, n - 1, n + 1);
    }
    if (k.begin == 0) tasks[0] = column.tasks(0, zdim - 1, zdim > 1 ? 1 : 0);
    if (k.end == zdim && zdim > 1) tasks[k.size() - 1] = column.tasks(zdim - 1, zdim - 2, 0);

    Findings found;
    for (Cell cell{i, j, k.begin}; cell.k < k.end; ++cell.k) {
      const unsigned own = tasks[cell.k - k.begin];
      if (own == 0) continue;
      found.bits |= own & to_ground;
      for_each_bit(own & ~to_ground, [&](int slot) {
        forest.join(graph.numbering.node(cell), graph.numbering.node(graph.neighbour(cell, slot)));
      });
    }
    return found;
  };
  return ranks.any(
      reduce_segments<Findings>(space, "stencilcg::regions::join", graph.numbering.own(), join)
          .bits != 0);
}

void flatten(const ExecutionSpace& space, const Table<Node>& parents) {
  const Forest forest(parents.data());
  Kokkos::parallel_for(
      "stencilcg::regions::flatten", RangePolicy(space, 0, parents.size()),
      KOKKOS_LAMBDA(Index node) { forest.flatten(static_cast<Node>(node)); });
}

/// The name of each cell's root, in the ghosts too. A double holds any name exactly.
Field<double> names_of_roots(const ExecutionSpace& space, const Grid& grid,
                             const Table<Node>& roots) {
  Field<double> field(space, "stencilcg::regions::names", grid);
  const auto names = field.cells();
  const auto numbering = Numbering::of(grid);
  for_each_cell(
      space, "stencilcg::regions::names", numbering.own(), KOKKOS_LAMBDA(const Cell& at) {
        names(at.i, at.j, at.k) = static_cast<double>(numbering.name(roots(numbering.node(at))));
      });
  field.exchange_halo(space);
  return field;
}

/// Those from sets that are not yet known to be grounded.
std::vector<Bridge> list_bridges(const ExecutionSpace& space, const Grid& grid,
                                 const LinkGraph& graph, const Table<Node>& roots) {
  const Field<double> field = names_of_roots(space, grid, roots);
  const double* const names = field.data();
  const Layout layout = field.layout();
  const auto bridges_of = KOKKOS_LAMBDA(Index node, Bridge * out) {
    int count = 0;
    if (roots(node) == ground_node) return count;
    const Cell cell = graph.numbering.cell(static_cast<Node>(node));
    const auto from = static_cast<Name>(names[layout.offset(cell)]);
    for (int slot = 0; slot < neighbour_count; ++slot) {
      const Cell other = graph.neighbour(cell, slot);
      if ((graph.exits[node] & exit_in(slot)) == 0 || !graph.bridges(slot, other)) continue;
      const auto to = static_cast<Name>(names[layout.offset(other)]);
      if (to == from) continue;
      if (out != nullptr) out[count] = {from, to};
      ++count;
    }
    return count;
  };
  return download(space, compact<Bridge>(space, "stencilcg::regions::bridges",
                                         RangePolicy(space, 1, roots.size()), bridges_of));
}

struct Graft {
  Node root, onto;
};

/// Joins this rank's sets that have the same destination, and returns Components::shared.
std::vector<Node> join_bridged(const ExecutionSpace& space, const Numbering& numbering,
                               const std::vector<Destination>& ends, const Table<Node>& roots) {
  std::map<Name, Node> first_root;
  std::vector<Graft> grafts;
  for (const auto& [root, least] : ends) {
    if (root == ground_name) continue;
    Node& first = first_root.try_emplace(least, ground_node).first->second;
    const Cell place = numbering.named(root);
    const Cell cell{place.i - numbering.part.i.begin, place.j - numbering.part.j.begin, place.k};
    if (!numbering.own().holds(cell)) continue;
    if (least != ground_name && first == ground_node) first = numbering.node(cell);
    grafts.push_back({numbering.node(cell), first});
  }
  const auto list = upload(space, grafts);
  Kokkos::parallel_for(
      "stencilcg::regions::graft", RangePolicy(space, 0, list.size()),
      KOKKOS_LAMBDA(Index n) { roots(list(n).root) = list(n).onto; });
  flatten(space, roots);

  first_root.erase(ground_name);
  std::vector<Node> shared;
  shared.reserve(first_root.size());
  for (const auto& [least, root] : first_root) shared.push_back(root);
  return shared;
}

}  // namespace

template <class Scalar>
Components find_components(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  const Grid& grid = a.grid();
  const Index nodes = grid.local().cells() + 1;
  constexpr Index most_cells = std::numeric_limits<Node>::max() - 1;
  if (grid.ranks().any(nodes - 1 > most_cells)) {
    throw InputError("the search for floating regions takes at most " + std::to_string(most_cells) +
                     " cells on a rank; use more ranks");
  }
  const auto exits = allocate<Table<Exits>>("stencilcg::regions::exits", nodes);
  const auto roots = allocate<Table<Node>>("stencilcg::regions::roots", nodes);
  const LinkGraph graph{Numbering::of(grid), grid.periodic()[2], exits.data()};
  find_exits(space, a, exits.data());
  plant(space, graph, roots);
  const bool bridged = join_mutual(space, grid.ranks(), graph, Forest(roots.data()));
  flatten(space, roots);
  if (!bridged) return {roots, {}};
  const auto ends = follow_bridges(grid.ranks(), list_bridges(space, grid, graph, roots));
  return {roots, join_bridged(space, graph.numbering, ends, roots)};
}

double component_bytes(const Extents& part) {
  return static_cast<double>(part.cells()) * (sizeof(Exits) + sizeof(Node)) +
         Field<double>::bytes(part);
}

template Components find_components(const ExecutionSpace&, const StencilOperator<float>&);
template Components find_components(const ExecutionSpace&, const StencilOperator<double>&);

}  // namespace stencilcg::regions
