# Gives every version of Kokkos Kernels the target Kokkos::kokkoskernels. Debian's packages describe
# themselves in variables, and their one target has a wrong include path.
if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_link_libraries(Kokkos::kokkoskernels INTERFACE ${KokkosKernels_LIBRARIES} Kokkos::kokkos)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                                                  "${KokkosKernels_INCLUDE_DIRS}")
endif()
