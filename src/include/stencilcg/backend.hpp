#pragma once

// The back end that the library is built for, and all that differs between Kokkos versions.

#include <Kokkos_Core.hpp>
#include <cstdint>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define STENCILCG_GPU
#endif

/// For the pieces of a kernel's inner loop. Kokkos 3.4 does not force inlining with GCC.
#define STENCILCG_INLINE __attribute__((always_inline)) KOKKOS_INLINE_FUNCTION

namespace stencilcg {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;
using RangePolicy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;
using Team = Kokkos::TeamPolicy<ExecutionSpace>::member_type;

#ifdef STENCILCG_GPU
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// Without this hint, a large kernel reaches a GPU through constant memory, and the host waits for
/// its turn.
template <class Policy>
auto lightweight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Waits for the work queued on `space`. Kokkos 3.4 cannot label a fence.
inline void fence(const ExecutionSpace& space, [[maybe_unused]] const char* label) {
#if KOKKOS_VERSION >= 30500
  space.fence(label);
#else
  space.fence();
#endif
}

/// Calls `kernel(space)`, which passes its arguments on to Kokkos Kernels. Before 4.2 that takes no
/// instance and runs on the default one, so there the call is `kernel()` between fences.
template <class Kernel>
void call_kokkos_kernels(const ExecutionSpace& space, const Kernel& kernel) {
#if KOKKOS_VERSION >= 40200
  kernel(space);
#else
  fence(space, "stencilcg::before_kokkos_kernels");
  kernel();
  fence(ExecutionSpace(), "stencilcg::after_kokkos_kernels");
#endif
}

/// Marks its lifetime as a region for Kokkos Tools. Kokkos has its own from 4.1.
class ProfilingRegion {
 public:
  explicit ProfilingRegion(const char* label) { Kokkos::Profiling::pushRegion(label); }
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
  ~ProfilingRegion() { Kokkos::Profiling::popRegion(); }
};

/// Host memory that a GPU reads and writes directly. Kokkos has a portable name for it from 4.0.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

}  // namespace stencilcg
