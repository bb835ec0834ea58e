#pragma once

#include <cmath>
#include <memory>

#include "stencilcg/options.hpp"
#include "stencilcg/result.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg {

template <class Scalar>
class SetUp;

/// A caller's own approximate inverse of the operator. CG needs it symmetric and definite.
template <class Scalar>
using CustomPreconditioner = std::shared_ptr<const LinearOperator<Scalar>>;

/// What a caller knows of the problem behind a system, by which to judge a solution.
template <class Scalar>
struct Scales {
  /// Of the values on faces and in fixed cells, which then count for the spread in place of x
  /// there.
  double least_given = HUGE_VAL;
  double greatest_given = -HUGE_VAL;
  /// If set, the residuals' magnitudes may add up to 10 xtol of this. A solve that converges
  /// with any residual has made its last call for the solution.
  std::function<double(const Field<Scalar>& x)> largest_flow{};
  /// Where x is a change to other values: the spread of their sum, which counts if it is less. Any
  /// figure will do once that is known to be `enough`.
  std::function<double(const Field<Scalar>& x, double enough)> spread_of_sum{};
};

/// Solves A x = b in the cells that are not fixed. Set it up once and solve many times.
template <class Scalar>
class Solver {
 public:
  /// Allocates all workspace. Throws InputError for an operator that the method cannot take, a bad
  /// option, a matrix beyond its indices, or a Cholesky factor that does not fit in memory.
  Solver(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
         const SolverOptions& options = {}, CustomPreconditioner<Scalar> preconditioner = nullptr);
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// Improves `x`, which holds the first guess, and returns when the work is done. Throws
  /// InputError, and leaves x alone, if the sources of a floating region do not cancel.
  SolveResult solve(const ExecutionSpace& space, const Field<Scalar>& b, Field<Scalar>& x,
                    const Monitor& monitor = {}, const std::optional<Scales<Scalar>>& scales = {});

  /// Takes another operator on the same grid, as far as it can in the memory that it has. Throws as
  /// the constructor does, after which only another update makes the solver usable.
  void update(const ExecutionSpace& space, const StencilOperator<Scalar>& a);

  /// The options in force: with both tolerances, with Preconditioner::automatic replaced by its
  /// choice, and with the control that the format allows.
  [[nodiscard]] const SolverOptions& options() const;

  /// The operator in the format that iterations use.
  [[nodiscard]] const LinearOperator<Scalar>& matrix() const;

  /// The preconditioner in force if it is a fixed matrix; otherwise null.
  [[nodiscard]] const LinearOperator<Scalar>* preconditioner() const;

  [[nodiscard]] IterationCost iteration_cost() const;

  /// The memory that this rank has taken beyond what could be planned from the grid and the
  /// options.
  [[nodiscard]] double unplanned_bytes() const;

 private:
  std::unique_ptr<SetUp<Scalar>> parts_;
};

/// A Solver for the caller's own Views, which it copies to and from two fields on the back end.
template <class Scalar>
class ViewSolver {
 public:
  /// Allocates all workspace. Throws InputError as Solver does.
  ViewSolver(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
             const SolverOptions& options = {},
             CustomPreconditioner<Scalar> preconditioner = nullptr);

  /// Improves `x` as Solver::solve does, with the values `faces` outside the grid. `b` and `x` may
  /// be one View. Throws InputError, on all ranks, unless both have the extents of this rank's
  /// part.
  SolveResult solve(const ExecutionSpace& space, const CellView<const Scalar>& b,
                    const CellView<Scalar>& x, const BoundaryValues& faces = {},
                    const Monitor& monitor = {});

  /// As Solver::update.
  void update(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
    solver_.update(space, a);
    a_ = a;
  }

  /// The options in force, with Preconditioner::automatic replaced by its choice.
  [[nodiscard]] const SolverOptions& options() const { return solver_.options(); }

 private:
  StencilOperator<Scalar> a_;
  Solver<Scalar> solver_;
  Field<Scalar> b_;
  Field<Scalar> x_;
};

/// The least and greatest eigenvalue, by Lanczos in double precision. Throws InputError for an
/// operator that is not symmetric.
template <class Scalar>
Spectrum extreme_eigenvalues(const ExecutionSpace& space, const StencilOperator<Scalar>& a);

}  // namespace stencilcg
