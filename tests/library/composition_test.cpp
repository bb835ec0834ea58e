// A solver takes a caller's preconditioner, and new coefficients.

#include <gtest/gtest.h>

#include "stencilcg/solver.hpp"
#include "support/backend.hpp"
#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

/// A caller's preconditioner: a whole solve of another operator.
class SolveWith final : public LinearOperator<double> {
 public:
  explicit SolveWith(const Operator& a)
      : solver_(ExecutionSpace(), to_stencil<double>(a), {.rtol = 1e-13}) {}

  void apply(const ExecutionSpace& space, const Field<double>& x, Field<double>& y) const override {
    y.set_zero(space);
    solver_.solve(space, x, y);
  }

 private:
  mutable Solver<double> solver_;
};

TEST(Composition, TakesACallersPreconditioner) {
  const ExecutionSpace space;
  const Extents grid{20, 17, 12};
  const Operator a = jump(grid, 2);
  const Values expected = random_values(grid.cells(), 1);
  for (const auto method : {stencilcg::Method::cg, stencilcg::Method::bicgstab}) {
    Solver<double> solver(space, to_stencil<double>(a), {.method = method},
                          std::make_shared<SolveWith>(uniform(grid)));
    auto x = to_field<double>(grid, Values(grid.cells()));
    const SolveResult result = solver.solve(space, to_field<double>(grid, product(a, expected)), x);
    EXPECT_EQ(solver.options().preconditioner, Preconditioner::custom);
    EXPECT_EQ(result.status, Status::converged);
    // The two operators are within a factor of 2, so each iteration gains a factor of 5.8.
    EXPECT_LE(result.iterations, 15);
    EXPECT_LE(worst_error(to_values(x), expected), 1e-6);
  }
}

TEST(Composition, RefusesACallersPreconditionerBesideAnother) {
  const auto a = to_stencil<double>(uniform({4, 4, 4}));
  const auto own = std::make_shared<SolveWith>(uniform({4, 4, 4}));
  EXPECT_THROW(Solver<double>(ExecutionSpace(), a, {.preconditioner = Preconditioner::modal}, own),
               InputError);
  EXPECT_THROW(Solver<double>(ExecutionSpace(), a, {.preconditioner = Preconditioner::custom}),
               InputError);
}

TEST(Composition, AnUpdatedSolverIsAsGoodAsANewOne) {
  const ExecutionSpace space;
  const Extents grid{20, 17, 12};
  const auto b = to_field<double>(grid, random_values(grid.cells(), 1));
  const auto a = to_stencil<double>(scaled(jump(grid, 300), -7));
  for (const Method& method : all_methods()) {
    const SolverOptions options{.preconditioner = method.preconditioner, .control = method.control};
    Solver<double> updated(space, to_stencil<double>(jump(grid, 3)), options);
    updated.update(space, a);
    auto x = to_field<double>(grid, Values(grid.cells()));
    auto expected = to_field<double>(grid, Values(grid.cells()));
    EXPECT_EQ(updated.solve(space, b, x).history,
              Solver<double>(space, a, options).solve(space, b, expected).history)
        << method;
    EXPECT_EQ(to_values(x), to_values(expected));
    EXPECT_THROW(updated.update(space, to_stencil<double>(uniform({4, 4, 4}))), InputError);
  }
}

TEST(Composition, AFailedUpdateNeedsAnother) {
  const ExecutionSpace space;
  const Operator problem = uniform({6, 5, 4});
  Operator lopsided = problem;
  lopsided.columns[7][east] *= 2;
  const auto b = to_field<double>(problem.grid, Values(problem.grid.cells(), 1));
  auto x = to_field<double>(problem.grid, Values(problem.grid.cells()));
  Solver<double> solver(space, to_stencil<double>(problem));
  EXPECT_THROW(solver.update(space, to_stencil<double>(lopsided)), InputError);
  EXPECT_THROW(solver.solve(space, b, x), InputError);
  solver.update(space, to_stencil<double>(problem));
  EXPECT_EQ(solver.solve(space, b, x).status, Status::converged);
}

}  // namespace
}  // namespace stencilcg::test
