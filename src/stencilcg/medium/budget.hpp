#pragma once

#include "stencilcg/medium/sources.hpp"

namespace stencilcg::media {

/// What enters a body's free cells in each way, on all ranks.
struct Budget {
  PerFace<InAndOut> faces{};
  InAndOut fixed{}, sources{}, reaction{}, storage{};

  [[nodiscard]] Flows flows() const;
  /// The most that enters or leaves in one way. Wells that cancel each other count too.
  [[nodiscard]] double largest_flow() const;
  /// Whether the rounding of values to Scalar could change a flow by this share of that.
  template <class Scalar>
  [[nodiscard]] bool is_blurred(double share) const {
    double exposure = fixed.exposure;
    for (int n = 0; n < face_count; ++n) exposure += faces[n].exposure;
    return std::numeric_limits<Scalar>::epsilon() / 2 * exposure > share * largest_flow();
  }
};

/// For the values `x` plus a `change`, after a time step that raised them by `rise`. Either may be
/// null. It uses the operator's own links, in double precision.
template <class Scalar>
Budget budget_of(const ExecutionSpace& space, const Body<Scalar>& body, const Sources& sources,
                 const Supply& supply, const Field<Scalar>& x, const Field<Scalar>* change,
                 const Field<Scalar>* rise);

}  // namespace stencilcg::media
