#pragma once

#include <memory>

#include "stencilcg/aggregation/multigrid.hpp"
#include "stencilcg/solvers/stepwise_iteration.hpp"

namespace stencilcg::aggregation {

/// Conjugate gradients around the V-cycle. It stores neither A p nor z in the solver's precision,
/// and so moves half the words of the textbook's steps.
template <class Scalar>
class MultigridCg final : public StepwiseIteration<Scalar> {
 public:
  static constexpr int field_count = 3;

  MultigridCg(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
              std::shared_ptr<const Multigrid<Scalar>> multigrid);

  [[nodiscard]] IterationCost cost() const override {
    return {105, 9 * sizeof(Scalar) + 38 * sizeof(float)};
  }

 private:
  Status iterate(const ExecutionSpace& space, const Goal& goal, Field<Scalar>& e,
                 Field<Scalar>& r) override;

  ColumnStencil<Scalar> a_;
  std::shared_ptr<const Multigrid<Scalar>> multigrid_;
  Field<Scalar> p_;
};

}  // namespace stencilcg::aggregation
