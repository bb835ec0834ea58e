#pragma once

// What the forms of a level's matrix share. Each is a weighted graph with a ground at each node,
// and is applied in differences, so that a constant costs no accuracy even in f32.

#include <concepts>
#include <cstdint>

#include "stencilcg/multigrid/nodes.hpp"

namespace stencilcg::multigrid {

/// The bits of a cell's i, j and k in turn (Morton order). Two places that differ only in their
/// last 3 n bits lie in one aligned box of 2^n cells a side.
using Place = std::uint64_t;

template <class RealType>
struct NodeArrays {
  using Real = RealType;

  Interval nodes;  ///< whole packs, which hold this rank's nodes
  Index size;      ///< of a vector, with the ghosts
  Weight<Real>* ground;
  /// What the smoother divides by: the positive links and ground, which bounds the spectrum of
  /// D^-1 A by 2. It is zero at the ghosts, and at all places that hold no unknown.
  Weight<Real>* diagonal;
};

/// Links of one node that a GPU loads together. Any may have no weight.
template <class Real, int Count>
struct LinkBatch {
  static constexpr int count = Count;
  int others[Count];
  Real weights[Count];
};

template <class Matrix, class Real = typename Matrix::Real>
concept LevelMatrix = std::derived_from<Matrix, NodeArrays<Real>> &&
    std::unsigned_integral<typename Matrix::LinkSet> &&
    requires(const Matrix& matrix, typename Matrix::Nodes at, const Real* x,
             void (*take)(const typename Matrix::Batch&)) {
  matrix.for_each_batch(0, take);
  // The other end of a node's link, by its number among them.
  { matrix.neighbour(0, 0) } -> std::same_as<int>;
  // A x, which means nothing where the diagonal is zero.
  { matrix.product(at, x) } -> std::same_as<decltype(at.load(x))>;
};

/// Calls `function(other, weight)` for each link of a node.
template <class Matrix, class Function>
STENCILCG_INLINE void for_each_link(const Matrix& matrix, int n, const Function& function) {
  matrix.for_each_batch(n, [&](const typename Matrix::Batch& links) {
    STENCILCG_UNROLL
    for (int link = 0; link < links.count; ++link)
      function(links.others[link], links.weights[link]);
  });
}

}  // namespace stencilcg::multigrid
