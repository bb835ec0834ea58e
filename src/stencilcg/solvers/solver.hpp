#pragma once

#include "stencilcg/operators/first_residual.hpp"
#include "stencilcg/solvers/result.hpp"
#include "stencilcg/solvers/set_up.hpp"

namespace stencilcg {

/// Solves A x = b in the cells that are not fixed. Set it up once and solve many times.
template <class Scalar>
class Solver {
 public:
  /// Allocates all workspace. Throws InputError for an operator that the method cannot take, a
  /// floating region, a bad option, a matrix beyond its indices, or a Cholesky factor that does not
  /// fit in memory.
  Solver(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const SolverOptions& options)
      : a_(a), parts_(space, a, options) {}

  /// The most memory that a solver takes for a rank's part, besides its operator, b and x.
  static double bytes(const Extents& extents, const SolverOptions& options,
                      bool fixed_cells = false, int ranks = 1) {
    return SetUp<Scalar>::bytes(extents, options, fixed_cells, ranks);
  }

  /// Improves `x`, which holds the first guess, and returns when the work is done. The status is
  /// `converged` only if the residual recomputed from the returned x meets rtol.
  SolveResult solve(const ExecutionSpace& space, const Field<Scalar>& b, Field<Scalar>& x,
                    const Monitor& monitor = {});

  /// The options in force, with Preconditioner::automatic replaced by its choice, and the
  /// control that the format allows.
  [[nodiscard]] const SolverOptions& options() const { return parts_.options; }

  /// The operator in the format that iterations use.
  [[nodiscard]] const LinearOperator<Scalar>& matrix() const { return *parts_.matrix.product; }

  /// The preconditioner in force if it is a fixed matrix; otherwise null.
  [[nodiscard]] const LinearOperator<Scalar>* preconditioner() const {
    return parts_.preconditioner.get();
  }

  [[nodiscard]] IterationCost iteration_cost() const { return parts_.iteration->cost(); }

 private:
  std::optional<FirstNorms> start(const ExecutionSpace& space, const Field<Scalar>& b,
                                  Field<Scalar>& x, double& rhs_norm);
  Status correct(const ExecutionSpace& space, const Field<Scalar>& b, Field<Scalar>& x,
                 const std::optional<FirstNorms>& first, double& residual_norm, double goal,
                 const Monitor& monitor, SolveResult& result);

  ColumnStencil<Scalar> a_;
  SetUp<Scalar> parts_;
};

}  // namespace stencilcg
