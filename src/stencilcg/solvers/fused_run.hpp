#pragma once

// What fused methods share: scalars that kernels keep, and the host's loop that queues the steps.

#include <algorithm>
#include <cmath>

#include "stencilcg/grid/sweep.hpp"
#include "stencilcg/solvers/iteration.hpp"

namespace stencilcg {

/// The base of a fused method's scalars.
struct FusedProgress {
  static constexpr int history_length = 128;

  bool running = true;
  Status status = Status::max_iterations;
  Index iterations = -1;  ///< a first step with all factors zero only takes the sums
  double goal_squared = 0;
  double r_r[history_length] = {};  ///< after iteration n, at n % history_length
  alignas(16) Totals<4> totals;

  /// Counts an iteration, and returns whether it has reached the goal.
  KOKKOS_INLINE_FUNCTION bool reaches_goal(double new_r_r) {
    r_r[++iterations % history_length] = new_r_r;
    return iterations > 0 && new_r_r <= goal_squared;
  }

  KOKKOS_INLINE_FUNCTION void stop(Status reason) {
    status = reason;
    running = false;
  }
};

/// Keeps a `State`, derived from FusedProgress, where chained sweeps want it.
template <class State>
class FusedRun {
 public:
  explicit FusedRun(const Grid& grid)
      : on_host_(host_steers(grid)),
        cells_per_rank_(divide_up(grid.whole().cells(), grid.ranks().size())),
        state_("stencilcg::fused::state"),
        host_state_("stencilcg::fused::host_state") {}

  [[nodiscard]] State* for_kernels() const { return on_host_ ? host_state_.data() : state_.data(); }
  template <int Count>
  [[nodiscard]] Totals<Count>* room_for_totals() const {
    return reinterpret_cast<Totals<Count>*>(&state_.data()->totals);
  }
  /// As the last run left it.
  [[nodiscard]] const State& state() const { return host_state_(); }

  /// Calls `queue(first, count)` for batches of steps, until the kernels stop or the goal does.
  template <class Queue>
  Status run(const ExecutionSpace& space, const Goal& goal, const Queue& queue) {
    State& state = host_state_();
    state = {};
    state.goal_squared = goal.residual_norm * goal.residual_norm;
    if (!on_host_) Kokkos::deep_copy(space, state_, host_state_);
    bool go_on = true;
    for (Index step = 0; go_on && state.running && step <= goal.max_iterations;) {
      const Index first = std::max<Index>(step, 1);
      const Index count = std::min(batch_size(step) - 1, goal.max_iterations - step) + 1;
      queue(step, count);
      step += count;
      if (!on_host_) Kokkos::deep_copy(space, host_state_, state_);
      fence(space, "stencilcg::fused::look");
      for (Index n = first; n <= state.iterations; ++n) {
        go_on = goal.record(std::sqrt(state.r_r[n % State::history_length])) && go_on;
      }
    }
    return state.running && !go_on ? Status::interrupted : state.status;
  }

 private:
  /// The steps to queue before the host looks again. Looking stalls the back end for some
  /// microseconds, and on a GPU each step queued past convergence costs a launch.
  [[nodiscard]] Index batch_size(Index steps_so_far) const {
    constexpr Index cells_between_looks = Index{1} << (on_gpu ? 32 : 22);
    return std::clamp<Index>(std::min(16 + steps_so_far / 2, cells_between_looks / cells_per_rank_),
                             1, State::history_length);
  }

  bool on_host_;
  Index cells_per_rank_;
  Kokkos::View<State, MemorySpace> state_;
  Kokkos::View<State, Kokkos::HostSpace> host_state_;
};

}  // namespace stencilcg
