#pragma once

#include <vector>

#include "stencilcg/solvers/fused_bicgstab_steps.hpp"

namespace stencilcg {

/// BiCGStab, plain or with Jacobi, in two sweeps an iteration. Where it would break down it ends
/// its run, so that Solver begins again from the true residual.
template <class Scalar>
class FusedBicgstab final : public Iteration<Scalar> {
 public:
  static constexpr int copies = chained_sweep_in_place ? 1 : 2;
  static constexpr int field_count = 3 + 2 * copies;

  FusedBicgstab(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, bool jacobi);

  Field<Scalar>& residual() override { return s_; }
  Status run(const ExecutionSpace& space, const Goal& goal, double weight,
             Field<Scalar>& x) override;
  [[nodiscard]] IterationCost cost() const override;

 private:
  auto halves(Index step);

  ColumnStencil<Scalar> a_;
  bool jacobi_;
  double scale_;
  Field<Scalar> shadow_;
  Field<Scalar> e_;
  Field<Scalar> s_;
  std::vector<Field<Scalar>> r_;  ///< before step n, at n % copies
  std::vector<Field<Scalar>> p_;
  FusedRun<BicgstabState<Scalar>> run_;
};

}  // namespace stencilcg
