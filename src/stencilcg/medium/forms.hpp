#pragma once

// Fills either form of an operator with a medium's links and grounds. For the layered one, these
// read only the lowest layer.

#include "stencilcg/medium/face_links.hpp"
#include "stencilcg/medium/layer_factors.hpp"
#include "stencilcg/operators/coefficients.hpp"

namespace stencilcg::media {

/// The ground of a unit of volume.
struct GroundDensity {
  ValueReader reaction;
  ValueReader capacity;
  double steps_per_time;
  CellSet out;

  KOKKOS_INLINE_FUNCTION void read(Strip& strip) const {
    reaction.read(strip);
    if (steps_per_time != 0) {
      Strip stored(strip.first.i, strip.first.j, {strip.first.k, strip.first.k + strip.size()});
      capacity.read(stored);
      for (int n = 0; n < strip.size(); ++n) strip[n] += steps_per_time * stored[n];
    }
    out.overwrite(strip, 0);
  }
};

/// Stores the links along an axis. Returns whether one of this rank's underflows.
template <class Scalar>
bool store_links(const ExecutionSpace& space, const Grid& grid, int axis,
                 const Resistivity<Scalar>& resistivity, CellCoefficients<Scalar>& form);
template <class Scalar>
bool store_links(const ExecutionSpace& space, const Grid& grid, int axis,
                 const Resistivity<Scalar>& resistivity, LayeredCoefficients<Scalar>& form);

/// Stores what the layers contribute to the links. Returns whether a value underflows.
template <class Scalar>
bool store_profile(const ExecutionSpace& space, const Widths& thickness,
                   const LayerFactors& factors, const LayeredCoefficients<Scalar>& form);

/// Replaces all grounds.
template <class Scalar>
void store_grounds(const ExecutionSpace& space, const CellWidths::Table& widths,
                   const GroundDensity& density, CellCoefficients<Scalar>& form);
template <class Scalar>
void store_grounds(const ExecutionSpace& space, const CellWidths::Table& widths,
                   const GroundDensity& density, LayeredCoefficients<Scalar>& form);

template <class Scalar>
void add_to_grounds(const ExecutionSpace& space, const FaceLinks& face,
                    CellCoefficients<Scalar>& form);
template <class Scalar>
void add_to_grounds(const ExecutionSpace& space, const FaceLinks& face,
                    LayeredCoefficients<Scalar>& form);

/// A form with the links of `form`, and grounds of its own that are yet to be stored. It takes the
/// memory of `earlier`, unless that is null.
template <class Scalar>
CellCoefficients<Scalar> with_own_grounds(const ExecutionSpace& space,
                                          const CellCoefficients<Scalar>& form,
                                          const CellCoefficients<Scalar>* earlier);
template <class Scalar>
LayeredCoefficients<Scalar> with_own_grounds(const ExecutionSpace& space,
                                             const LayeredCoefficients<Scalar>& form,
                                             const LayeredCoefficients<Scalar>* earlier);

}  // namespace stencilcg::media
