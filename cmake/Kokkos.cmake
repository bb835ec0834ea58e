# Finds Kokkos and Kokkos Kernels, checks the back end, and gives every version the same targets.

# .ci/run knows a preset that it may skip by this message's first words.
function(refuse_kokkos finding)
  # Forgets what was found, so that the next try searches again.
  unset(Kokkos_DIR CACHE)
  message(
    FATAL_ERROR
      "No suitable Kokkos: ${finding}.\n"
      "Install Kokkos and Kokkos Kernels with that back end as their default, then set "
      "CMAKE_PREFIX_PATH, or the environment variable STENCILCG_${STENCILCG_BACKEND}_ROOT, to their "
      "prefix. For Serial, Debian's libtrilinos-kokkos-kernels-dev will do. See docs/building.md.")
endfunction()

list(PREPEND CMAKE_PREFIX_PATH $ENV{STENCILCG_${STENCILCG_BACKEND}_ROOT})
find_package(Kokkos QUIET)
if(NOT Kokkos_FOUND)
  refuse_kokkos("this build needs the ${STENCILCG_BACKEND} back end, but no Kokkos was found")
endif()

# Kokkos runs on the first of these that it was built with.
foreach(device CUDA HIP SYCL OPENMP THREADS SERIAL)
  if(device IN_LIST Kokkos_DEVICES)
    set(STENCILCG_KOKKOS_BACKEND ${device})
    break()
  endif()
endforeach()
if(STENCILCG_BACKEND AND NOT STENCILCG_BACKEND STREQUAL STENCILCG_KOKKOS_BACKEND)
  refuse_kokkos("this build needs the ${STENCILCG_BACKEND} back end, but the Kokkos in \
${Kokkos_DIR} runs on ${STENCILCG_KOKKOS_BACKEND}")
endif()
message(STATUS "Kokkos: ${STENCILCG_KOKKOS_BACKEND}, from ${Kokkos_DIR}")

# The sibling folder comes first: another installation's Kokkos Kernels would not match.
find_package(KokkosKernels REQUIRED HINTS ${Kokkos_DIR}/../KokkosKernels)
include(${CMAKE_CURRENT_LIST_DIR}/KokkosKernelsTarget.cmake)
