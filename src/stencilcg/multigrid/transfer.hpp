#pragma once

#include "stencilcg/multigrid/aggregates.hpp"
#include "stencilcg/multigrid/slices.hpp"

namespace stencilcg::multigrid {

/// A piecewise constant prolongation P, by rows and by columns. Where there is no node it has -1,
/// at which every vector holds zero.
template <class Real>
struct Transfer {
  const int* parents;   ///< of each fine node
  Slices<Real> slices;  ///< with a row for each coarse node
  const int* children;

  [[nodiscard]] STENCILCG_INLINE auto sum_of_children(typename Slices<Real>::Nodes at,
                                                      const Real* fine) const {
    constexpr int height = Slices<Real>::height;
    const auto [first, end] = slices.entries(at.first);
    decltype(at.load(fine)) sum{};
    if constexpr (on_gpu) {
      // Eight loads are under way together.
      for (Index start = first; start < end; start += 8 * height) {
        STENCILCG_UNROLL
        for (int n = 0; n < 8; ++n) {
          sum[0] += fine[start + n * height < end ? children[start + n * height] : -1];
        }
      }
    } else {
      for (Index entry = first; entry < end; entry += height) {
        sum += decltype(at){}.gather(fine, children + entry);
        prefetch_pack(children + entry + 4096);
        // Sorting has left the children in an order that a CPU cannot foresee.
        const Index later = std::min(entry + 2048, Index{slices.starts[slices.count] - 1} * height);
        for (int lane = 0; lane < height; lane += 4) prefetch_pack(fine + children[later + lane]);
      }
    }
    return sum;
  }
};

/// How this rank's coarse nodes come from the fine ones.
struct Descent {
  Aggregates first;
  Aggregates second{};  ///< of the first ones' nodes, if those were merged again
  int first_node = 0;   ///< this rank's on the coarse level
};

/// For a coarse level with so many `rows`. It takes over the first aggregates' parents.
template <class Real>
Transfer<Real> make_transfer(const ExecutionSpace& space, const Descent& descent, Index rows,
                             Arena& arena, Arena& scratch);

/// coarse = P^T fine, and if there are `divisors` over those.
template <class Real>
void restrict_to(const ExecutionSpace& space, const Transfer<Real>& transfer, const Real* fine,
                 const Weight<Real>* divisors, Real* coarse) {
  using Nodes = typename Slices<Real>::Nodes;
  for_each_pack<Nodes>(
      space, "stencilcg::multigrid::restrict", {0, Index{transfer.slices.count} * Nodes::span},
      KOKKOS_LAMBDA(Nodes at) {
        const auto sum = transfer.sum_of_children(at, fine);
        at.store(coarse, divisors == nullptr ? sum : quotient(sum, at.load(divisors)));
      });
}

/// to = factor from + weight P coarse
template <class Real>
struct Prolongation {
  using Nodes = WidePack<Real>;

  const int* parents;
  Real factor;
  const Real* from;
  Real weight;
  const Real* coarse;
  Real* to;

  STENCILCG_INLINE void operator()(Nodes at) const {
    at.prefetch_later(from);
    at.prefetch_later(parents);
    at.store(to, factor * at.load(from) + weight * at.gather(coarse, parents));
  }
};

}  // namespace stencilcg::multigrid
