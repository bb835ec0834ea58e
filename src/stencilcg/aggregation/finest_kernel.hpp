#pragma once

#include "stencilcg/operators/column_stencil.hpp"

namespace stencilcg::aggregation {

/// The base of a kernel between the solver's fields and the finest level's floats. It sweeps the
/// floats, whose wider packs may give them longer columns, and sees `scale` times the operator.
template <class Scalar, int SumCount>
struct FinestKernel : StencilKernel<Scalar, Scalar, SumCount> {
  using GainsByPrefetch = void;
  struct Column : ColumnCoefficients<Scalar> {
    Index shift;  ///< from the floats to the solver's fields
  };

  Scalar scale;
  Scalar inverse_scale = 1 / scale;
  Layout floats;
  Layout scalars;

  // NOLINTNEXTLINE(google-explicit-constructor): a kernel's list of values starts with its operator
  FinestKernel(const ColumnStencil<Scalar>& a)
      : StencilKernel<Scalar, Scalar, SumCount>(a),
        scale(static_cast<Scalar>(a.centres().normalising_scale())),
        floats(Layout::of<float>(a.extents())),
        scalars(Layout::of<Scalar>(a.extents())) {}

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Column column(Index number) const {
    return {
        this->columns.template at<Lanes>(number).template scaled_by<Scalar>(scale, inverse_scale),
        scalars.column_stride == floats.column_stride ? 0 : shift(floats.column(number))};
  }

  /// The same pack in the solver's fields and its mask, but not their neighbours.
  template <class Site>
  STENCILCG_INLINE static Site in_solver(Site site, const Column& column) {
    site.offset += column.shift;
    return site;
  }

  [[nodiscard]] STENCILCG_INLINE Index shift(const ColumnIndex& column) const {
    return scalars.offset(column.i, column.j, 0) - floats.offset(column.i, column.j, 0);
  }
};

}  // namespace stencilcg::aggregation
