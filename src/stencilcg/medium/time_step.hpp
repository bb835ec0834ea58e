#pragma once

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/medium/body.hpp"
#include "stencilcg/operators/error_bound.hpp"
#include "stencilcg/regions/floating_regions.hpp"

namespace stencilcg::media {

/// A step of backward Euler, as a system for the change of x. Its tolerances then apply to the
/// change, however small that is beside x.
template <class Scalar>
class TimeStep {
 public:
  /// In f32, a change can be below the rounding of x, and so would be lost at every step.
  static constexpr bool carries = std::same_as<Scalar, float>;

  TimeStep(const ExecutionSpace& space, const Body<Scalar>& body);
  void update(const ExecutionSpace& space, const Body<Scalar>& body);

  static double bytes(const Extents& part) {
    return (carries ? 2 : 1) * Field<Scalar>::bytes(part);
  }

  /// Turns `b`, which holds what enters from the sources and faces, into the right-hand side, and
  /// clears the change. Throws InputError for a net source that has nowhere to go.
  void begin(const ExecutionSpace& space, const Body<Scalar>& body, const Field<Scalar>& x,
             Field<Scalar>& b);
  [[nodiscard]] Field<Scalar>& change() { return change_; }
  /// Whether the rounding of that right-hand side could cause so much error.
  [[nodiscard]] bool is_blurred(const ExecutionSpace& space, const Field<Scalar>& b, double b_norm,
                                double allowed_error) const;
  /// That of x plus the change and of the `given` values, or that which the rounding of x stands
  /// for at this `xtol`. It may stop at `enough`.
  [[nodiscard]] double spread_after(const ExecutionSpace& space, const Body<Scalar>& body,
                                    const Field<Scalar>& x, Range given, double xtol,
                                    double enough) const;
  /// Adds the change to x, and returns the extremes of that.
  Range add(const ExecutionSpace& space, const Body<Scalar>& body, Field<Scalar>& x);

 private:
  Field<Scalar> change_;
  std::optional<Field<Scalar>> remainder_;  ///< of the changes, which x could not take
  /// The regions that have no capacity either.
  std::optional<FloatingRegions<Scalar>> floating_;
  std::optional<ErrorBound<Scalar>> error_bound_;
};

}  // namespace stencilcg::media
