file(GLOB_RECURSE sources CONFIGURE_DEPENDS stencilcg/*.cpp)
add_library(stencilcg ${sources})
add_library(stencilcg::stencilcg ALIAS stencilcg)
target_include_directories(stencilcg PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(stencilcg PUBLIC cxx_std_20)
target_link_libraries(stencilcg PUBLIC Kokkos::kokkos PRIVATE Kokkos::kokkoskernels)

if(STENCILCG_KOKKOS_BACKEND STREQUAL "CUDA")
  # Lets kernels call constexpr functions, such as Extents::cells.
  target_compile_options(stencilcg PUBLIC --expt-relaxed-constexpr)
else()
  # Strict C++ mode would otherwise forbid fused multiply-adds.
  target_compile_options(stencilcg PRIVATE -ffp-contract=fast)
  if(STENCILCG_NATIVE)
    # Public, because the width of a pack decides the layout of a field.
    target_compile_options(stencilcg PUBLIC -march=native)
  endif()
endif()
