#pragma once

#include "stencilcg/backend.hpp"

/// Before a loop whose steps touch nothing that another stores, so that GCC may use SIMD.
#if defined(__clang__) || defined(STENCILCG_GPU)
#define STENCILCG_INDEPENDENT
#else
#define STENCILCG_INDEPENDENT _Pragma("GCC ivdep")
#endif

/// For a CPU's loop, whose calls GCC would not all inline by itself.
#ifdef STENCILCG_GPU
#define STENCILCG_FLATTEN
#else
#define STENCILCG_FLATTEN __attribute__((flatten))
#endif

/// Before a short loop whose length the compiler knows.
#ifdef __CUDA_ARCH__
#define STENCILCG_UNROLL _Pragma("unroll")
#elif defined(STENCILCG_GPU)
#define STENCILCG_UNROLL
#else
#define STENCILCG_UNROLL _Pragma("GCC unroll 8")
#endif
