// Run from the project's root: miniapp_tests PATH/TO/stencilcg [--gtest_* flags]

#include "tests/miniapp/program.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) stencilcg::miniapp::program_path() = std::filesystem::absolute(argv[1]);
  return RUN_ALL_TESTS();
}
