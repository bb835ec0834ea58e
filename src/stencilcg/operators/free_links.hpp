#pragma once

#include "stencilcg/operators/cell_rows.hpp"

namespace stencilcg {

/// The links among an operator's free cells. One to a fixed cell counts as a ground, and a fixed
/// cell has none.
template <class Scalar>
class FreeLinks {
 public:
  explicit FreeLinks(const StencilOperator<Scalar>& a)
      : rows_(a), fixed_(a), masked_(a.fixed().linked()) {}

  STENCILCG_INLINE Links<double> operator()(const Cell& cell) const {
    if (masked_ && fixed_(cell)) return {};
    const Links<double> c = rows_.links(cell);
    if (!masked_) return c;
    double ground = c.centre;
    const auto free = [&](int slot, double link) {
      if (!fixed_(rows_.neighbour(cell, slot))) return link;
      ground += link;
      return 0.0;
    };
    return {free(0, c.west), free(1, c.east), free(2, c.south), free(3, c.north), free(4, c.bottom),
            free(5, c.top),  ground};
  }

  /// As CellRows::for_each.
  template <class Function>
  STENCILCG_INLINE void for_each(Index i, Index j, Interval k, const Function& function) const {
    if (!masked_) return rows_.for_each(i, j, k, function);
    for (Index n = k.begin; n < k.end; ++n) function(Cell{i, j, n}, (*this)({i, j, n}));
  }

  STENCILCG_INLINE void prefetch_ahead(Index offset) const { rows_.prefetch_ahead(offset); }

 private:
  CellRows<Scalar> rows_;
  IsFixed fixed_;
  bool masked_;
};

}  // namespace stencilcg
