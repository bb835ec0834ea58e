cmake_minimum_required(VERSION 3.25)
project(
  stencilcg
  VERSION 0.1.0
  DESCRIPTION "Conjugate gradients for seven-point stencils, on Kokkos"
  LANGUAGES CXX)

set(STENCILCG_BACKEND "" CACHE STRING "SERIAL, OPENMP or CUDA: the back end that Kokkos must use")
option(STENCILCG_NATIVE "Use all instructions of the CPU that builds" ON)
option(STENCILCG_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wshadow)

include(cmake/Kokkos.cmake)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

add_subdirectory(src)
add_subdirectory(miniapp)

if(STENCILCG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/CompileByFolder.cmake)
stencilcg_compile_by_folder(${PROJECT_SOURCE_DIR})
