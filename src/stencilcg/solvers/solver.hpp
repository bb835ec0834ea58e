#pragma once

#include <memory>

#include "stencilcg/operators/column_stencil.hpp"
#include "stencilcg/solvers/iteration.hpp"
#include "stencilcg/solvers/options.hpp"
#include "stencilcg/solvers/result.hpp"
#include "stencilcg/sparse/formats.hpp"

namespace stencilcg {

/// Solves A x = b for a symmetric definite A of either sign. Set it up once and solve many times.
template <class Scalar>
class Solver {
 public:
  /// Allocates all workspace. Throws InputError for a non-symmetric operator, a floating region, a
  /// bad option, a matrix beyond its indices, or a Cholesky factor that does not fit in memory.
  Solver(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const SolverOptions& options);

  /// The most memory that a solver takes, besides its operator, b and x.
  static double bytes(const Extents& extents, const SolverOptions& options);

  /// Improves `x`, which holds the first guess, and returns when the work is done. The status is
  /// `converged` only if the residual recomputed from the returned x meets rtol.
  SolveResult solve(const ExecutionSpace& space, const Field<Scalar>& b, Field<Scalar>& x,
                    const Monitor& monitor = {});

  /// The options in force, with Preconditioner::automatic replaced by its choice, and the
  /// control that the format allows.
  [[nodiscard]] const SolverOptions& options() const { return options_; }

  /// The operator in the format that iterations use.
  [[nodiscard]] const LinearOperator<Scalar>& matrix() const { return *matrix_.product; }

  /// The preconditioner in force if it is a fixed matrix; otherwise null.
  [[nodiscard]] const LinearOperator<Scalar>* preconditioner() const {
    return preconditioner_.get();
  }

  [[nodiscard]] IterationCost iteration_cost() const { return iteration_->cost(); }

 private:
  Status correct(const ExecutionSpace& space, const Field<Scalar>& b, Field<Scalar>& x,
                 double residual_norm, double goal, const Monitor& monitor, SolveResult& result);

  ColumnStencil<Scalar> a_;
  SolverOptions options_;
  Formatted<Scalar> matrix_;
  std::shared_ptr<const LinearOperator<Scalar>> preconditioner_;
  std::unique_ptr<Iteration<Scalar>> iteration_;
};

}  // namespace stencilcg
