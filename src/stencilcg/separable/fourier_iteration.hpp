#pragma once

#include <memory>
#include <optional>

#include "stencilcg/operators/coefficients.hpp"
#include "stencilcg/separable/factors/structure.hpp"
#include "stencilcg/separable/line_solver/separable_planes.hpp"
#include "stencilcg/separable/line_solver/transposition.hpp"
#include "stencilcg/separable/transform_iteration.hpp"
#include "stencilcg/separable/transforms/column_transform.hpp"

namespace stencilcg {

/// A direct solve for a Kronecker sum: transforms along two axes, and tridiagonal elimination along
/// the third (Lynch, Rice and Thomas, Numer. Math. 6, 1964; Hockney, J. ACM 12, 1965). A run is one
/// iteration, so Solver's further runs are iterative refinement.
template <class Scalar>
class FourierIteration final : public TransformIteration<Scalar> {
 public:
  /// Throws InputError unless fourier_applies.
  FourierIteration(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                   const separable::Structure& structure);

  static double bytes(const Extents& extents, int ranks, bool may_turn);

  bool refactor(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                const separable::Structure& structure, const SpectralEstimate& estimate) override;

  Field<Scalar>& residual() override { return residual_; }
  [[nodiscard]] double inverse_norm() const override { return inverse_norm_; }
  [[nodiscard]] bool records() const override { return false; }
  [[nodiscard]] IterationCost cost() const override;

 private:
  Status add_solution(const ExecutionSpace& space, const Goal& goal, const Field<Scalar>& r,
                      double weight, Field<Scalar>& x, bool x_is_zero) override;

  void solve(const ExecutionSpace& space, const Goal& goal, const Field<Scalar>& r, double weight,
             Field<Scalar>& x, bool x_is_zero);
  void diagonalise(const ExecutionSpace& space, const separable::KroneckerSum& given,
                   const CentreRange& centres);

  [[nodiscard]] separable::KroneckerSum as_solved(const separable::KroneckerSum& sum) const {
    return turned_ ? sum.turned() : sum;
  }
  [[nodiscard]] const Grid& solved_grid() const {
    return turned_ ? turned_->grid() : residual_.grid();
  }

  /// Left untouched, since a solve from zero may never need it.
  Kokkos::View<Scalar*, MemorySpace> residual_storage_;
  Field<Scalar> residual_;
  std::optional<Field<Scalar>> turned_;  ///< r and then e, if i and k are exchanged
  bool definite_ = false;
  double inverse_norm_ = HUGE_VAL;
  double unit_ = 1;   ///< the power of two that brings the centres to about 1
  double flops_ = 0;  ///< of the transforms, for each cell
  std::unique_ptr<separable::ColumnTransform<Scalar>> transform_;  ///< null without columns
  std::optional<separable::Transposition<Scalar>> transposition_;  ///< unless the rank is alone
  separable::SeparablePlanes<Scalar> planes_;
};

}  // namespace stencilcg
