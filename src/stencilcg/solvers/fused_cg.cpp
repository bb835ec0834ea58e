#include "stencilcg/solvers/fused_cg.hpp"

#include <algorithm>
#include <cmath>

#include "stencilcg/grid/sweep.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/preconditioners/jacobi.hpp"
#include "stencilcg/solvers/textbook_cg.hpp"

namespace stencilcg {
namespace {

/// The power of two, with the centres' sign, that brings the largest of them into [1, 2).
double normalising_scale(const CentreRange& centres) {
  if (centres.sign() == 0) return 1;
  return std::ldexp(centres.sign(), -std::ilogb(std::max(centres.max, -centres.min)));
}

/// The steps to queue before the host looks again. Looking stalls the back end for some
/// microseconds, and on a GPU each step queued past convergence costs a launch.
Index batch_size(Index steps_so_far, Index cells, Index most) {
  constexpr Index cells_between_looks = Index{1} << (on_gpu ? 32 : 22);
  return std::clamp<Index>(std::min(16 + steps_so_far / 2, cells_between_looks / cells), 1, most);
}

}  // namespace

template <class Scalar>
const int FusedCg<Scalar>::field_count = chained_sweep_in_place ? 3 : 4;

template <class Scalar>
FusedCg<Scalar>::FusedCg(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, bool jacobi)
    : a_(a),
      jacobi_(jacobi),
      scale_(normalising_scale(a.centres())),
      e_(space, "stencilcg::cg::e", a.grid()),
      state_("stencilcg::cg::state"),
      host_state_("stencilcg::cg::host_state") {
  for (int n = 1; n < field_count; ++n) {
    directions_.emplace_back(space, "stencilcg::cg::direction", a.grid());
  }
}

template <class Scalar>
template <bool WithJacobi>
void FusedCg<Scalar>::queue_steps(const ExecutionSpace& space, Index first, Index count) {
  using Step = FusedCgStep<Scalar, WithJacobi>;
  const bool on_host = host_steers(a_.grid());
  chained_sweeps(space, "stencilcg::cg::step", e_, count, [&](Index n) {
    const Index step = first + n;
    return Step{{a_.columns().data()},
                direction(step - 1).data(),
                direction(std::max<Index>(step - 2, -1)).data(),
                direction(step).data(),
                step > 0 && step % 2 == 0 ? e_.data() : nullptr,
                static_cast<Scalar>(scale_),
                on_host ? host_state_.data() : state_.data(),
                reinterpret_cast<typename Step::StepTotals*>(&state_.data()->totals)};
  });
}

template <class Scalar>
Status FusedCg<Scalar>::run(const ExecutionSpace& space, const Goal& goal, double weight,
                            Field<Scalar>& x) {
  e_.set_zero(space);
  if (jacobi_) Jacobi<Scalar>(a_, 1 / scale_).apply(space, residual(), residual());
  residual().exchange_halo(space);
  const bool on_host = host_steers(a_.grid());
  const Index cells_per_rank = divide_up(a_.grid().whole().cells(), a_.grid().ranks().size());
  State& state = host_state_();
  state = {};
  state.goal_squared = goal.residual_norm * goal.residual_norm;
  if (!on_host) Kokkos::deep_copy(space, state_, host_state_);

  bool go_on = true;
  for (Index step = 0; go_on && state.running && step <= goal.max_iterations;) {
    const Index first = std::max<Index>(step, 1);
    const Index batch = batch_size(step, cells_per_rank, State::history_length);
    const Index count = std::min(batch - 1, goal.max_iterations - step) + 1;
    jacobi_ ? queue_steps<true>(space, step, count) : queue_steps<false>(space, step, count);
    step += count;
    if (!on_host) Kokkos::deep_copy(space, host_state_, state_);
    fence(space, "stencilcg::cg::look");
    for (Index n = first; n <= state.iterations; ++n) {
      go_on = goal.record(std::sqrt(state.r_r[n % State::history_length])) && go_on;
    }
  }

  // Steps add to e in pairs, so an odd one is still owed.
  if (state.iterations % 2 == 1) {
    axpby(space, scale_ * state.previous_alpha, direction(state.iterations - 1), 1, e_);
  }
  if (state.status != Status::breakdown) axpby(space, weight, e_, 1, x);
  return state.running && !go_on ? Status::interrupted : state.status;
}

template <class Scalar>
IterationCost FusedCg<Scalar>::cost() const {
  const double coefficient_words = 7.0 / static_cast<double>(a_.extents().zdim);
  return {cg_flops(jacobi_), (4 + coefficient_words) * sizeof(Scalar)};
}

template class FusedCg<float>;
template class FusedCg<double>;

}  // namespace stencilcg
