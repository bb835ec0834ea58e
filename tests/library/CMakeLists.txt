find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(library_tests ${sources})
target_include_directories(library_tests PRIVATE .)
target_link_libraries(library_tests PRIVATE stencilcg::stencilcg Kokkos::kokkoskernels GTest::gtest
                                            rapidcheck)

gtest_discover_tests(library_tests TEST_PREFIX library. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                     TEST_FILTER -RankParity.*)

# Each count puts the seams between the threads' blocks elsewhere. It may exceed the cores, which
# makes the many solves of ValidSolve slow, on grids too small to have seams.
if(STENCILCG_KOKKOS_BACKEND STREQUAL "OPENMP")
  foreach(threads 1 3 7 70)
    set(filter -ValidSolve.*)
    if(threads GREATER 64)
      # More threads than one team holds sweep in another way.
      set(filter FusedCg.*)
    endif()
    add_test(NAME library.threads_${threads}
             COMMAND library_tests --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(
      library.threads_${threads}
      PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
  endforeach()
  add_test(NAME library.thread_limit COMMAND library_tests --gtest_filter=Threads.PastTheLimit*)
  set_tests_properties(library.thread_limit PROPERTIES ENVIRONMENT
                                                       "OMP_NUM_THREADS=2;OMP_THREAD_LIMIT=2")
endif()

if(MPI_FOUND)
  set(on_any_ranks Ranks.* RankParity.* Separable*Stack* Separable*Modes* Fixed.* Bicgstab.*/f64_device_jacobi
                   Views.* Transfers.* Lanczos.Jump* Lanczos.Vertical* Cg.*/f32_device_jacobi
                   HardCase.*/f64_device_modal ValidSolve.*/f32_device_modal Floating* Medium* Formats*
                   Levels.* MultigridIterations.* StoppingRule.* Composition.*
                   ResidualCheck.* MemoryPlan.* Coefficients.*)
  list(JOIN on_any_ranks : filter)
  set(rank_counts 1 2 3 4 7)
  if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    # Under the sanitizers each count takes minutes.
    set(rank_counts 4)
  elseif(STENCILCG_KOKKOS_BACKEND STREQUAL "CUDA")
    # Ranks that share a GPU take turns of some milliseconds, so two need minutes already.
    set(rank_counts 1 2)
  endif()
  foreach(ranks IN LISTS rank_counts)
    add_test(NAME library.ranks_${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:library_tests>
                     --ranks --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(library.ranks_${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" PROCESSORS ${ranks})
  endforeach()
endif()
