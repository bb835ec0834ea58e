#pragma once

// The one place that decides how kernels walk the grid. Sums are added in an order fixed by the
// layout and the counts of threads and ranks, so results repeat exactly.

#include "stencilcg/comm/exchange.hpp"
#include "stencilcg/field.hpp"
#include "stencilcg/kernels/concepts.hpp"
#include "stencilcg/kernels/stages.hpp"

#ifdef STENCILCG_GPU
#include "stencilcg/kernels/gpu/fused_launch.hpp"
#include "stencilcg/kernels/gpu/launch.hpp"
#else
#include "stencilcg/kernels/cpu/fused_launch.hpp"
#include "stencilcg/kernels/cpu/launch.hpp"
#endif

namespace stencilcg {

/// Whether a fused kernel updates each pack only once, so that its target may be a field that it
/// reads at its own site.
inline constexpr bool fused_in_place = !on_gpu;

/// The base of a kernel that needs nothing of its column.
template <class RealType, int SumCount>
struct PointwiseKernel {
  using Real = RealType;
  struct Column {};
  static constexpr int sum_count = SumCount;
  static constexpr bool takes_spans = true;
  static constexpr bool varies_along_k = false;
  template <int Lanes, class Place>
  [[nodiscard]] STENCILCG_INLINE Column column(const Place& /*place*/) const {
    return {};
  }
};

namespace detail {

template <class Kernel>
Totals<Kernel::sum_count> run_on_patches(const ExecutionSpace& space, const char* label,
                                         const Layout& layout, std::span<const Patch> patches,
                                         const Kernel& kernel) {
  return with_kernel_lanes<Kernel>(layout, [&](auto lanes) {
    return run_kernel<decltype(lanes)::value>(space, label, layout, patches, kernel);
  });
}

template <int Count>
Totals<Count> sum_over(const Communicator& ranks, Totals<Count> totals) {
  ranks.reduce(Reduction::sum, std::span<double>(totals.values, Count));
  return totals;
}

/// The boundary layer is updated first, so that it travels while the interior is visited. One
/// all-reduce follows.
template <int Lanes, class Scalar, class State, class Kernel>
void run_fused_with_halo(const ExecutionSpace& space, const char* label, const Field<Scalar>& field,
                         DeviceScalars<State>& scalars, const Kernel& kernel) {
  const Grid& grid = field.grid();
  const Layout& layout = field.layout();
  auto totals =
      run_kernel<Lanes>(space, label, layout, grid.boundary_layer(), UpdateStage<Kernel>{kernel});
  grid.halo().start(space, columns_of(field, kernel.target));
  if (const Patch interior = grid.interior(); !interior.empty()) {
    totals += update_and_measure<Lanes>(space, label, layout, interior, grid.whole().cells(),
                                        scalars, kernel);
  }
  grid.halo().finish(space, columns_of(field, kernel.target));
  totals +=
      run_kernel<Lanes>(space, label, layout, grid.boundary_layer(), MeasureStage<Kernel>{kernel});
  Kernel::finish(scalars.state(), sum_over(grid.ranks(), totals));
}

}  // namespace detail

/// Visits every pack of fields like `field` once, and returns the sums over all ranks. It waits for
/// them, unless there are none.
template <class Scalar, PlainKernel Kernel>
Totals<Kernel::sum_count> launch(const ExecutionSpace& space, const char* label,
                                 const Field<Scalar>& field, const Kernel& kernel) {
  const std::array all{Patch::whole(field.extents())};
  return detail::sum_over(field.grid().ranks(),
                          detail::run_on_patches(space, label, field.layout(), all, kernel));
}

/// The same for a kernel that reads the neighbours of `field`, whose ghosts it fills meanwhile.
template <class Scalar, PlainKernel Kernel>
Totals<Kernel::sum_count> launch_stencil(const ExecutionSpace& space, const char* label,
                                         const Field<Scalar>& field, const Kernel& kernel) {
  const Grid& grid = field.grid();
  const std::array interior{grid.interior()};
  grid.halo().start(space, columns_of(field));
  auto totals = detail::run_on_patches(space, label, field.layout(), interior, kernel);
  grid.halo().finish(space, columns_of(field));
  totals += detail::run_on_patches(space, label, field.layout(), grid.boundary_layer(), kernel);
  return detail::sum_over(grid.ranks(), totals);
}

/// Runs the tuples of FusedKernels `kernels_of(0)` to `kernels_of(count - 1)`, while the state is
/// `running`. The ghosts of the first source must be filled.
template <class Scalar, class State, class KernelsOf>
void launch_fused(const ExecutionSpace& space, const char* label, const Field<Scalar>& field,
                  DeviceScalars<State>& scalars, Index count, const KernelsOf& kernels_of) {
  using First = std::tuple_element_t<0, decltype(kernels_of(0))>;
  static_assert(FusedKernel<First>);
  with_kernel_lanes<First>(field.layout(), [&](auto lanes) {
    constexpr int lane_count = decltype(lanes)::value;
    if (field.grid().self_contained()) {
      return detail::run_fused_kernels<lane_count>(space, label, field.layout(), scalars, count,
                                                   kernels_of);
    }
    detail::for_each_begun(scalars.state(), count, kernels_of, [&](const auto& kernel) {
      detail::run_fused_with_halo<lane_count>(space, label, field, scalars, kernel);
    });
  });
}

}  // namespace stencilcg
