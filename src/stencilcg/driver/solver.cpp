#include "stencilcg/solver.hpp"

#include "stencilcg/driver/outer_loop.hpp"
#include "stencilcg/grid/cell_view.hpp"
#include "stencilcg/runtime/threads.hpp"

namespace stencilcg {

template <class Scalar>
Solver<Scalar>::Solver(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                       const SolverOptions& options, CustomPreconditioner<Scalar> preconditioner) {
  require_all_threads(space);
  const ProfilingRegion region("stencilcg::set_up");
  parts_ = std::make_unique<SetUp<Scalar>>(space, a, options, std::move(preconditioner));
}

template <class Scalar>
Solver<Scalar>::Solver(Solver&& other) noexcept = default;
template <class Scalar>
Solver<Scalar>& Solver<Scalar>::operator=(Solver&& other) noexcept = default;
template <class Scalar>
Solver<Scalar>::~Solver() = default;

template <class Scalar>
SolveResult Solver<Scalar>::solve(const ExecutionSpace& space, const Field<Scalar>& b,
                                  Field<Scalar>& x, const Monitor& monitor,
                                  const std::optional<Scales<Scalar>>& scales) {
  require_all_threads(space);
  const ProfilingRegion region("stencilcg::solve");
  parts_->prepare_solve(space);
  const StencilOperator<Scalar>& a = parts_->given();
  require_same(a.grid(), b.grid(), "b");
  require_same(a.grid(), x.grid(), "x");
  a.grid().ranks().forget_wish_to_stop();
  const Field<Scalar>& rhs = parts_->balanced(space, b);
  SolveResult result =
      OuterLoop<Scalar>(space, *parts_, rhs, x, monitor, scales ? &*scales : nullptr).solve();
  if (&rhs != &b && result.rhs_norm > 0) {
    Field<Scalar>& removed = parts_->iteration().residual();
    axpby(space, 1, b, 0, removed);
    axpby(space, -1, rhs, 1, removed);
    result.net_source_share = norm(space, removed) / result.rhs_norm;
  }
  return result;
}

template <class Scalar>
void Solver<Scalar>::update(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  require_all_threads(space);
  const ProfilingRegion region("stencilcg::set_up");
  parts_->update(space, a);
}

template <class Scalar>
double Solver<Scalar>::unplanned_bytes() const {
  return parts_->unplanned_bytes();
}

template <class Scalar>
const SolverOptions& Solver<Scalar>::options() const {
  return parts_->options();
}

template <class Scalar>
const LinearOperator<Scalar>& Solver<Scalar>::matrix() const {
  return *parts_->matrix().product;
}

template <class Scalar>
const LinearOperator<Scalar>* Solver<Scalar>::preconditioner() const {
  parts_->require_usable();
  return parts_->preconditioner();
}

template <class Scalar>
IterationCost Solver<Scalar>::iteration_cost() const {
  parts_->require_usable();
  return parts_->iteration().cost();
}

template <class Scalar>
ViewSolver<Scalar>::ViewSolver(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                               const SolverOptions& options,
                               CustomPreconditioner<Scalar> preconditioner)
    : a_(a),
      solver_(space, a, options, std::move(preconditioner)),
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

template class Solver<float>;
template class Solver<double>;
template class ViewSolver<float>;
template class ViewSolver<double>;

}  // namespace stencilcg
