#pragma once

#include "stencilcg/krylov/iteration.hpp"
#include "stencilcg/operators/spectral_estimate.hpp"
#include "stencilcg/separable/factors/structure.hpp"

namespace stencilcg {

/// The base of a method that reads r only once, to transform it. From x = 0, b can stand in for r.
template <class Scalar>
class TransformIteration : public Iteration<Scalar> {
 public:
  /// As refresh(), given what is known of the operator. After false it is of no further use.
  virtual bool refactor(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                        const separable::Structure& structure,
                        const SpectralEstimate& estimate) = 0;

  Status run(const ExecutionSpace& space, const Goal& goal, double weight, Field<Scalar>& x) final {
    return add_solution(space, goal, this->residual(), weight, x, false);
  }
  [[nodiscard]] bool runs_are_costly() const final { return true; }
  [[nodiscard]] bool reads_once() const final { return true; }
  Status run_from_zero(const ExecutionSpace& space, const Goal& goal, const Field<Scalar>& b,
                       Field<Scalar>& x) final {
    return add_solution(space, goal, b, 1, x, true);
  }

 private:
  virtual Status add_solution(const ExecutionSpace& space, const Goal& goal, const Field<Scalar>& r,
                              double weight, Field<Scalar>& x, bool x_is_zero) = 0;
};

}  // namespace stencilcg
