#pragma once

#include "stencilcg/grid/cell_view.hpp"
#include "stencilcg/operators/boundary.hpp"
#include "stencilcg/solvers/solver.hpp"

namespace stencilcg {

/// A Solver for the caller's own Views, which it copies to and from two fields on the back end.
template <class Scalar>
class ViewSolver {
 public:
  /// Allocates all workspace. Throws InputError as Solver does.
  ViewSolver(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
             const SolverOptions& options = {});

  /// Improves `x` as Solver::solve does, with the values `faces` outside the grid. `b` and `x` may
  /// be one View. Throws InputError, on all ranks, unless both have the extents of this rank's
  /// part.
  SolveResult solve(const ExecutionSpace& space, const CellView<const Scalar>& b,
                    const CellView<Scalar>& x, const BoundaryValues& faces = {},
                    const Monitor& monitor = {});

  /// The options in force, with Preconditioner::automatic replaced by its choice.
  [[nodiscard]] const SolverOptions& options() const { return solver_.options(); }

 private:
  ColumnStencil<Scalar> a_;
  Solver<Scalar> solver_;
  Field<Scalar> b_;
  Field<Scalar> x_;
};

}  // namespace stencilcg
