#pragma once

#include <memory>

#include "stencilcg/grid/field.hpp"
#include "stencilcg/modal/planes.hpp"

namespace stencilcg::modal {

/// The orthonormal sine transform (DST-I) of every column, between a field and its modes' planes.
template <class Scalar>
class SineTransform {
 public:
  virtual ~SineTransform() = default;

  virtual void to_modes(const ExecutionSpace& space, const Field<Scalar>& field,
                        const Planes<Scalar>& modes) const = 0;

  /// field += weight times the field that has these modes
  virtual void add_from_modes(const ExecutionSpace& space, const Planes<Scalar>& modes,
                              double weight, Field<Scalar>& field) const = 0;
};

/// A product with the matrix of sines: zdim operations a cell, at the processor's peak rate.
template <class Scalar>
std::unique_ptr<SineTransform<Scalar>> dense_transform(const ExecutionSpace& space,
                                                       const Extents& extents);
double dense_transform_bytes(const Extents& extents);

/// Bluestein's convolution by FFT: log(zdim) passes over memory, for any length.
template <class Scalar>
std::unique_ptr<SineTransform<Scalar>> chirp_transform(const ExecutionSpace& space,
                                                       const Extents& extents);
double chirp_transform_bytes(const Extents& extents);

/// Whether the dense transform is the faster, and its matrix no larger than a few fields.
inline bool dense_transform_pays(const Extents& extents) {
  return extents.zdim <= 4096 && extents.zdim <= 64 + 2 * extents.columns();
}

}  // namespace stencilcg::modal
