#pragma once

#include "stencilcg/operators/free_links.hpp"
#include "stencilcg/separable/factors/pencil.hpp"

namespace stencilcg::separable {

/// Reads A_plane and W off an operator that may be A_plane (x) M + W (x) T, given the pencil (T,
/// M). A column's W takes the place of its top link.
template <class Scalar>
class ColumnFactors {
 public:
  /// Some row of the pencil must have no ground.
  ColumnFactors(const StencilOperator<Scalar>& a, const Pencil& layers)
      : links_(a),
        plain_layer_(layers.first_ungrounded()),
        per_mass_(1 / layers.rows[plain_layer_].mass),
        per_link_(layers.size() > 1 ? 1 / layers.rows.front().link : 0) {}

  STENCILCG_INLINE Links<double> operator()(const Cell& cell) const {
    Links<double> c = scaled(per_mass_, links_({cell.i, cell.j, plain_layer_}));
    c.bottom = 0;
    c.top = per_link_ * links_({cell.i, cell.j, 0}).top;
    return c;
  }

 private:
  FreeLinks<Scalar> links_;
  Index plain_layer_;
  double per_mass_;
  double per_link_;
};

}  // namespace stencilcg::separable
