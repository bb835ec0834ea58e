#pragma once

#include "stencilcg/operators/coefficient_table.hpp"

namespace stencilcg {

/// The coefficients of a pack that spans several columns, lane by lane.
template <class Values>
struct SpanCoefficients {
  Stencil<Values> stencil;
  Values inverse_centre;
};

/// Those of the columns from number `first` on, which have `Cells` cells each. Couplings along k
/// are zero where they would lead into the next column.
template <int Cells, class Scalar, int... Lane>
STENCILCG_INLINE auto span_coefficients(const CoefficientTable<Scalar>& table, Index first,
                                        std::integer_sequence<int, Lane...> /*lanes*/) {
  using Values = Pack<Scalar, sizeof...(Lane)>;
  const ColumnCoefficients<Scalar> c[] = {table.template at<Cells>(first + Lane / Cells)...};
  return SpanCoefficients<Values>{
      {Values{c[Lane].stencil.west...}, Values{c[Lane].stencil.east...},
       Values{c[Lane].stencil.south...}, Values{c[Lane].stencil.north...},
       Values{(Lane % Cells > 0 ? c[Lane].stencil.bottom : 0)...},
       Values{(Lane % Cells < Cells - 1 ? c[Lane].stencil.top : 0)...},
       Values{c[Lane].stencil.centre...}},
      Values{c[Lane].inverse_centre...}};
}

}  // namespace stencilcg
