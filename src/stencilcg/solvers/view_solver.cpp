#include "stencilcg/solvers/view_solver.hpp"

namespace stencilcg {

template <class Scalar>
ViewSolver<Scalar>::ViewSolver(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                               const SolverOptions& options)
    : a_(a),
      solver_(space, a, options),
      b_(space, "stencilcg::b", a.grid()),
      x_(space, "stencilcg::x", a.grid()) {
  fence(space, "stencilcg::ViewSolver");
}

template <class Scalar>
SolveResult ViewSolver<Scalar>::solve(const ExecutionSpace& space, const CellView<const Scalar>& b,
                                      const CellView<Scalar>& x, const BoundaryValues& faces,
                                      const Monitor& monitor) {
  a_.grid().ranks().agree([&] {
    require_same(a_.extents(), extents_of(b), "b");
    require_same(a_.extents(), extents_of(x), "x");
  });
  copy_cells<Scalar>(space, b, b_.cells());
  copy_cells<Scalar>(space, x, x_.cells());
  move_boundary_to_rhs(space, a_, faces, b_);
  SolveResult result = solver_.solve(space, b_, x_, monitor);
  copy_cells<Scalar>(space, x_.cells(), x);
  fence(space, "stencilcg::ViewSolver::solve");
  return result;
}

template class ViewSolver<float>;
template class ViewSolver<double>;

}  // namespace stencilcg
