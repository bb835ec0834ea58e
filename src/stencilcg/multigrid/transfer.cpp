#include "stencilcg/multigrid/transfer.hpp"

namespace stencilcg::multigrid {
namespace {

/// Calls `function(aggregate)` for those of the first pass that make up a coarse node.
template <class Function>
STENCILCG_INLINE void for_each_part(const Descent& descent, int node, const Function& function) {
  const auto& first = descent.first;
  const auto& second = descent.second;
  const int own = node - descent.first_node;
  const bool twice = second.of_node != nullptr;
  if (own < 0 || own >= (twice ? second.count : first.count)) return;
  if (!twice) return function(first.of_node[own]);
  second.for_each_child(second.of_node[own], [&](int part) { function(first.of_node[part]); });
}

template <class Real>
void size_slices(const ExecutionSpace& space, const Descent& descent, const Slices<Real>& slices,
                 int* sizes) {
  constexpr int height = Slices<Real>::height;
  for_each_node(
      space, "stencilcg::multigrid::families", {0, Index{slices.count} * height},
      KOKKOS_LAMBDA(int n) {
        int size = 0;
        for_each_part(descent, n, [&](int part) { size += descent.first.size(part); });
        sizes[n] = size;
      });
  for_each_node(
      space, "stencilcg::multigrid::largest_family", {0, slices.count}, KOKKOS_LAMBDA(int slice) {
        int most = 0;
        for (int n = slice * height; n < (slice + 1) * height; ++n) {
          most = sizes[n] > most ? sizes[n] : most;
        }
        slices.starts[slice] = most;
      });
}

/// The nodes that the second pass has left to the smoother take their children with them.
void orphan_left_out(const ExecutionSpace& space, const Descent& descent) {
  const Aggregates first = descent.first;
  const int* const grandparents = descent.second.parents;
  for_each_node(
      space, "stencilcg::multigrid::left_out", {0, first.count}, KOKKOS_LAMBDA(int n) {
        if (grandparents[n] >= 0) return;
        first.for_each_child(first.of_node[n], [&](int child) { first.parents[child] = -1; });
      });
}

}  // namespace

template <class Real>
Transfer<Real> make_transfer(const ExecutionSpace& space, const Descent& descent, Index rows,
                             Arena& arena, Arena& scratch) {
  const auto slices = Slices<Real>::for_rows(rows, arena);
  size_slices(space, descent, slices, scratch.take<int>(rows));
  int* const children = arena.take<int>(slices.lay_out(space));
  if (descent.second.of_node != nullptr) orphan_left_out(space, descent);
  for_each_node(
      space, "stencilcg::multigrid::transfer", {0, rows}, KOKKOS_LAMBDA(int n) {
        Interval room = slices.entries(n);
        for_each_part(descent, n, [&](int part) {
          descent.first.for_each_child(part, [&](int child) {
            descent.first.parents[child] = n;
            children[room.begin] = child;
            room.begin += Slices<Real>::height;
          });
        });
        for (; room.begin < room.end; room.begin += Slices<Real>::height) children[room.begin] = -1;
      });
  return {descent.first.parents, slices, children};
}

template Transfer<float> make_transfer(const ExecutionSpace&, const Descent&, Index, Arena&,
                                       Arena&);
template Transfer<double> make_transfer(const ExecutionSpace&, const Descent&, Index, Arena&,
                                        Arena&);

}  // namespace stencilcg::multigrid
