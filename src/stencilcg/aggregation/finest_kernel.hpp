#pragma once

#include "stencilcg/operators/column_stencil.hpp"

namespace stencilcg::aggregation {

/// The base of a kernel between the solver's fields and the finest level's floats. It sweeps the
/// floats, whose wider packs may give them longer columns, and sees `scale` times the operator.
template <class Scalar, int SumCount>
struct FinestKernel : StencilKernel<Scalar, Scalar, SumCount> {
  struct Column : ColumnCoefficients<Scalar> {
    Index shift;  ///< from the floats to the solver's fields
  };

  Scalar scale;
  Scalar inverse_scale = 1 / scale;
  Index width;
  Index more_stride;

  // NOLINTNEXTLINE(google-explicit-constructor): a kernel's list of values starts with its operator
  FinestKernel(const ColumnStencil<Scalar>& a)
      : StencilKernel<Scalar, Scalar, SumCount>(a),
        scale(static_cast<Scalar>(a.centres().normalising_scale())),
        width(a.extents().width),
        more_stride(Layout::of<Scalar>(a.extents()).column_stride -
                    Layout::of<float>(a.extents()).column_stride) {}

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Column column(Index number) const {
    // With the ghosts, so many columns lie before this one.
    const auto before = [&] { return number + number / column_pitch(width) + width + 3; };
    return {
        this->columns.template at<Lanes>(number).template scaled_by<Scalar>(scale, inverse_scale),
        more_stride == 0 ? 0 : before() * more_stride};
  }

  /// The same pack in the solver's fields and its mask, but not their neighbours.
  template <class Site>
  STENCILCG_INLINE static Site in_solver(Site site, const Column& column) {
    site.offset += column.shift;
    return site;
  }
};

}  // namespace stencilcg::aggregation
