#pragma once

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/grid/grid.hpp"
#include "stencilcg/grid/sums.hpp"

namespace stencilcg {

/// Room for the sums of any chained sweep.
using StepTotals = Totals<4>;

/// What a chained sweep on a GPU leaves for the next: the state that it began with, and each team's
/// share of its sums.
template <class State>
struct Handover {
  static constexpr int max_shares = 2048;

  State state;
  StepTotals shares[max_shares];
};

/// Keeps the scalars of chained sweeps. A GPU that is alone advances them itself, so that the host
/// need not wait for it.
template <class State>
class Steering {
 public:
  explicit Steering(const Grid& grid) : on_host_(!on_gpu || !grid.ranks().alone()) {
    if (on_gpu) handovers_ = allocate<decltype(handovers_)>("stencilcg::steering", 2);
  }

  /// Up to date whenever no sweep is queued since the last start() or look().
  [[nodiscard]] State& state() { return state_; }

  void start(const ExecutionSpace& space, const State& first) {
    state_ = first;
    if (!on_host_) Kokkos::deep_copy(space, on_backend(), OnHost(&state_));
  }

  /// Waits for the sweeps.
  void look(const ExecutionSpace& space) {
    if (!on_host_) Kokkos::deep_copy(space, OnHost(&state_), on_backend());
    fence(space, "stencilcg::steering::look");
  }

  /// Sweeps write the two in turn. Between batches, the first holds the state.
  [[nodiscard]] Handover<State>* handover(Index number) const {
    return handovers_.data() + number % 2;
  }

 private:
  using OnHost = Kokkos::View<State, Kokkos::HostSpace>;

  [[nodiscard]] auto on_backend() const {
    return Kokkos::View<State, MemorySpace>(&handover(0)->state);
  }

  bool on_host_;
  State state_;
  Kokkos::View<Handover<State>*, MemorySpace> handovers_;
};

}  // namespace stencilcg
