#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // Listing the tests must work on a machine without the back end's device.
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  // The same few cases on every run, unless the environment asks RapidCheck for others.
  setenv("RC_PARAMS", "seed=1 max_success=20", 0);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
