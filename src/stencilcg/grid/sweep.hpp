#pragma once

// The one place that decides how kernels walk the grid. A kernel says what happens at one pack:
//
//   struct Kernel {
//     using Real = ...;                    // the type that it computes in
//     static constexpr int sum_count = ...;
//     auto column<Lanes>(place);           // what it needs of a Layout::column_number
//     void operator()(const Site&, const Column&, Sums&) const;
//   };
//
// sweep(space, label, field, kernel) visits every pack of fields like `field` once, and returns the
// Totals of the sums over all ranks. It waits for them, unless there are none. stencil_sweep does
// the same for a kernel that reads the neighbours of `field`, and fills its ghosts meanwhile.
//
// chained_sweeps(space, label, field, steering, count, kernels_of) runs the tuples of kernels
// kernels_of(0), kernels_of(1) and so on, while the steering's state is `running`. Each makes a
// field from the neighbourhoods of another, and visits the new field's neighbourhoods while they
// are still in cache. The first source's ghosts must be filled. In place of operator(), such a
// kernel has:
//
//     using State = ...;  using Before = ...;  // the kernel that it follows
//     const Real* source;  Real* target;  CoefficientTable columns;
//     void begin(const State&);            // on each thread's copy
//     Fetched fetch(const Site&, bool owned);  // the loads that update() needs of other fields
//     uint32_t fixed_word(const Site&);    // for update() and measure() at that site
//     void prefetch(Index offset);         // hints at those loads, on a CPU
//     Values update(const Site&, const Column&, const Star<Values>& source, const Fetched&,
//                   uint32_t word, bool owned, Sums&);
//     void measure(const Site&, const Column&, const Star<Values>& target, uint32_t word, Sums&);
//     static void finish(State&, const Totals&);
//
// update() returns the target's values. It is `owned` once for each pack, and only then may store
// or sum. Where chained_sweep_in_place holds it is called only then, so the target may be a field
// that it reads at its own site.
//
// A CPU visits short columns in Spans, each of which is both the site and the argument of column().
// That then returns packs in place of numbers. A kernel whose column() takes only a number gets
// those columns cell by cell, and cannot sum.
//
// A plain kernel that declares the type GainsByPrefetch gets sites that prefetch, where a CPU
// sweeps more than its caches hold. That slows some kernels, so time it first.
//
// Sums are added in an order fixed by the layout and the counts of threads and ranks, so results
// repeat exactly.

#include "stencilcg/grid/field.hpp"
#include "stencilcg/grid/stages.hpp"

#ifdef STENCILCG_GPU
#include "stencilcg/grid/gpu/chained_sweep.hpp"
#include "stencilcg/grid/gpu/sweep.hpp"
#else
#include "stencilcg/grid/cpu/chained_sweep.hpp"
#include "stencilcg/grid/cpu/sweep.hpp"
#endif

namespace stencilcg {

inline constexpr bool chained_sweep_in_place = !on_gpu;

/// The base of a kernel that needs nothing of its column.
template <class RealType, int SumCount>
struct PointwiseKernel {
  using Real = RealType;
  struct Column {};
  static constexpr int sum_count = SumCount;
  template <int Lanes, class Place>
  [[nodiscard]] STENCILCG_INLINE Column column(const Place& /*place*/) const {
    return {};
  }
};

namespace detail {

template <class Kernel, class... Kept>
Totals<Kernel::sum_count> sweep_patches(const ExecutionSpace& space, const char* label,
                                        const Layout& layout, std::span<const Patch> patches,
                                        const Kernel& kernel, Kept... kept) {
  return with_lanes<max_lanes<typename Kernel::Real>>(layout.lanes, [&](auto lanes) {
    return run_sweep<decltype(lanes)::value>(space, label, layout, patches, kernel, kept...);
  });
}

template <int Count>
Totals<Count> sum_over(const Communicator& ranks, Totals<Count> totals) {
  ranks.reduce(Reduction::sum, std::span<double>(totals.values, Count));
  return totals;
}

/// The rim is updated first, so that it travels while the interior is swept. One all-reduce
/// follows.
template <int Lanes, class Scalar, class State, class Kernel>
void chained_sweep_with_halo(const ExecutionSpace& space, const char* label,
                             const Field<Scalar>& field, Steering<State>& steering,
                             const Kernel& kernel) {
  const Grid& grid = field.grid();
  const Layout& layout = field.layout();
  auto totals = run_sweep<Lanes>(space, label, layout, grid.rim(), UpdateStage<Kernel>{kernel});
  grid.halo().start(space, field.columns(kernel.target));
  if (const Patch interior = grid.interior(); !interior.empty()) {
    totals += update_and_measure<Lanes>(space, label, layout, interior, grid.whole().cells(),
                                        steering, kernel);
  }
  grid.halo().finish(space, field.columns(kernel.target));
  totals += run_sweep<Lanes>(space, label, layout, grid.rim(), MeasureStage<Kernel>{kernel});
  Kernel::finish(steering.state(), sum_over(grid.ranks(), totals));
}

}  // namespace detail

template <class Scalar, class Kernel>
Totals<Kernel::sum_count> sweep(const ExecutionSpace& space, const char* label,
                                const Field<Scalar>& field, const Kernel& kernel) {
  const std::array all{Patch::whole(field.extents())};
  return detail::sum_over(field.grid().ranks(),
                          detail::sweep_patches(space, label, field.layout(), all, kernel));
}

template <class Scalar, class Kernel>
Totals<Kernel::sum_count> stencil_sweep(const ExecutionSpace& space, const char* label,
                                        const Field<Scalar>& field, const Kernel& kernel) {
  const Grid& grid = field.grid();
  const std::array interior{grid.interior()};
  grid.halo().start(space, field.columns());
  auto totals = detail::sweep_patches(space, label, field.layout(), interior, kernel);
  grid.halo().finish(space, field.columns());
  totals += detail::sweep_patches(space, label, field.layout(), grid.rim(), kernel);
  return detail::sum_over(grid.ranks(), totals);
}

/// Leaves the totals in the back end's memory for later kernels, so that a lone GPU need not wait.
template <class Scalar, class Kernel>
void stencil_sweep(const ExecutionSpace& space, const char* label, const Field<Scalar>& field,
                   const Kernel& kernel, Totals<Kernel::sum_count>* kept) {
  if constexpr (!on_gpu) {
    *kept = stencil_sweep(space, label, field, kernel);
  } else if (field.grid().ranks().alone()) {
    const std::array all{Patch::whole(field.extents())};
    detail::sweep_patches(space, label, field.layout(), all, kernel, kept);
  } else {
    Kokkos::deep_copy(space, Kokkos::View<Totals<Kernel::sum_count>, MemorySpace>(kept),
                      stencil_sweep(space, label, field, kernel));
  }
}

template <class Scalar, class State, class KernelsOf>
void chained_sweeps(const ExecutionSpace& space, const char* label, const Field<Scalar>& field,
                    Steering<State>& steering, Index count, const KernelsOf& kernels_of) {
  with_lanes<max_lanes<Scalar>>(field.layout().lanes, [&](auto lanes) {
    constexpr int lane_count = decltype(lanes)::value;
    if (field.grid().ranks().alone()) {
      return detail::run_chained_sweeps<lane_count>(space, label, field.layout(), steering, count,
                                                    kernels_of);
    }
    detail::for_each_begun(steering.state(), count, kernels_of, [&](const auto& kernel) {
      detail::chained_sweep_with_halo<lane_count>(space, label, field, steering, kernel);
    });
  });
}

}  // namespace stencilcg
