#pragma once

#include <vector>

#include "stencilcg/operators/spectral_estimate.hpp"
#include "stencilcg/separable/factors/eigenbasis.hpp"

namespace stencilcg::separable {

/// The 2-D operators of all modes along k, as one stencil for each column. A mode has its
/// horizontal couplings, and the diagonal centre + (bottom + top) times the mode's shift.
template <class Scalar>
struct PlaneProblems {
  StencilOperator<Scalar> columns;
  std::vector<double> shifts;
  SpectralEstimate estimate;
  bool blurred = false;  ///< whether the rounding of the centres may hide a weak mode

  /// For coefficients by column, whose modes are sines.
  static PlaneProblems of_columns(const StencilOperator<Scalar>& a,
                                  const SpectralEstimate& estimate);

  /// For A_plane (x) M + W (x) T, given the pencil and its eigenbasis. It stores the stencils in
  /// `storage`, a table of records for this rank's part.
  static PlaneProblems of_layers(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                 const Pencil& layers, const Eigenbasis& basis,
                                 const ColumnCoefficients<Scalar>& storage);
};

}  // namespace stencilcg::separable
