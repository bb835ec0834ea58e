#pragma once

#include <memory>
#include <optional>

#include "stencilcg/separable/factors/structure.hpp"
#include "stencilcg/separable/plane_solver/mode_cg.hpp"
#include "stencilcg/separable/plane_solver/relaxation.hpp"
#include "stencilcg/separable/transform_iteration.hpp"
#include "stencilcg/separable/transforms/column_transform.hpp"

namespace stencilcg {

/// Solves in the eigenbasis along k, where the system is one 2-D problem for each mode. Its first
/// iteration is the relaxation of all modes; each further one is a step of multigrid CG on those
/// that are left. The modes' residuals add up to the whole, or for uneven layers to a bound on it.
template <class Scalar>
class ModalIteration final : public TransformIteration<Scalar> {
 public:
  /// Throws InputError unless modal_applies. It reads `estimate` only for coefficients by column.
  ModalIteration(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                 const separable::Structure& structure, const SpectralEstimate& estimate,
                 double rtol);

  /// Besides a ColumnCoefficients, which it needs unless the operator has one.
  static double bytes(const Extents& extents);

  bool refactor(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                const separable::Structure& structure, const SpectralEstimate& estimate) override;

  Field<Scalar>& residual() override { return residual_; }
  [[nodiscard]] double residual_size() const override;
  [[nodiscard]] bool sees_weak_modes() const override { return !problems_.blurred; }
  [[nodiscard]] IterationCost cost() const override;

 private:
  Status add_solution(const ExecutionSpace& space, const Goal& goal, const Field<Scalar>& r,
                      double weight, Field<Scalar>& x, bool x_is_zero) override;

  /// Sets up the transform, and returns the problems that it leaves.
  separable::PlaneProblems<Scalar> diagonalise(const ExecutionSpace& space,
                                               const StencilOperator<Scalar>& a,
                                               const separable::Structure& structure,
                                               const SpectralEstimate& estimate);
  bool set_up_planes(const ExecutionSpace& space);

  separable::Modes modes_;
  bool folds_ = true;
  std::unique_ptr<separable::ColumnTransform<Scalar>> transform_;
  std::optional<ColumnCoefficients<Scalar>> plane_stencils_;  ///< unless the operator's own serve
  separable::PlaneProblems<Scalar> problems_;
  separable::ModeTable<Scalar> shifts_;
  separable::Relaxation<Scalar> relaxation_;
  separable::ModeCg<Scalar> cg_;
  Kokkos::View<Scalar*, MemorySpace> planes_;  ///< those of f, and then those of u
  Field<Scalar> residual_;  ///< in the place of u, which begins once r is transformed
  Index runs_ = 0;
  Index iterations_ = 0;
};

}  // namespace stencilcg
