#pragma once

// The one place that decides how kernels walk the grid. A kernel says what happens at one pack:
//
//   struct Kernel {
//     using Real = ...;                    // the type that it computes in
//     static constexpr int sum_count = ...;
//     Column column(Index number) const;   // what it needs of column i * width + j
//     void operator()(const Site&, const Column&, Sums&) const;
//   };
//
// sweep(space, label, layout, kernel) visits every pack once and returns the Totals of the sums.
// It waits for them, unless there are none.
//
// chained_sweeps(space, label, layout, count, kernel_of) runs kernel_of(0), kernel_of(1) and so on.
// Each makes a field from the neighbourhoods of another, and visits the new field's neighbourhoods
// while they are still in cache. It never waits. In place of operator(), such a kernel has:
//
//     const Real* source;  Real* target;  const Column* columns;
//     bool begin();                        // on each thread's copy; false skips the sweep
//     Fetched fetch(const Site&, bool owned);  // the loads that update() needs of other fields
//     void prefetch(Index offset);         // hints at those loads, on a CPU
//     Values update(const Site&, const Column&, const Star<Values>& source, const Fetched&,
//                   bool owned, Sums&);
//     void measure(const Site&, const Column&, const Star<Values>& target, Sums&);
//     void finish(const Totals&);          // once, on the back end
//     Totals* totals;                      // room for them in the back end's memory
//
// update() returns the target's values. It is `owned` once for each pack, and only then may store
// or sum. Where chained_sweep_in_place holds it is called only then, so the target may be a field
// that it reads at its own site.
//
// Sums are added in an order fixed by the layout and the thread count, so results repeat exactly.

#include "stencilcg/grid/backend.hpp"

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
  [[nodiscard]] STENCILCG_INLINE Column column(Index /*number*/) const { return {}; }
};

template <class Kernel>
Totals<Kernel::sum_count> sweep(const ExecutionSpace& space, const char* label,
                                const Layout& layout, const Kernel& kernel) {
  return with_lanes<max_lanes<typename Kernel::Real>>(layout.lanes, [&](auto lanes) {
    return detail::run_sweep<decltype(lanes)::value>(space, label, layout, kernel);
  });
}

template <class KernelOf>
void chained_sweeps(const ExecutionSpace& space, const char* label, const Layout& layout,
                    Index count, const KernelOf& kernel_of) {
  using Real = typename decltype(kernel_of(0))::Real;
  with_lanes<max_lanes<Real>>(layout.lanes, [&](auto lanes) {
    detail::run_chained_sweeps<decltype(lanes)::value>(space, label, layout, count, kernel_of);
  });
}

}  // namespace stencilcg
