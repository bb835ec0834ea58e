#include "stencilcg/validation/reference_cg.hpp"

#include "support/backend.hpp"

namespace stencilcg::test {
namespace {

template <class Scalar>
struct Reference : testing::Test {};
TYPED_TEST_SUITE(Reference, Precisions);

TYPED_TEST(Reference, FollowsThePlainLoop) {
  const ExecutionSpace space;
  const Problem problem = ramp(random_definite({6, 7, 5}, 1));
  const auto vector = [&](const Values& values) {
    return to_vector<TypeParam>(space, to_field<TypeParam>(problem.a.grid, values));
  };
  const double tolerance = std::is_same_v<TypeParam, float> ? 1e-5 : 1e-13;
  for (const bool jacobi : {false, true}) {
    ReferenceCg<TypeParam> cg(space, {space, to_stencil<TypeParam>(problem.a)}, vector(problem.b),
                              vector(problem.x0), jacobi);
    for (int n = 0; n < 4; ++n) cg.step(space);
    const Values expected = conjugate_gradients(problem, 4, jacobi);
    EXPECT_LE(worst_error(to_values(cg.x()), expected), tolerance);
    EXPECT_NEAR(cg.residual_norm() / length(problem.b), relative_residual(problem, expected),
                tolerance);
  }
}

}  // namespace
}  // namespace stencilcg::test
