// The ramp problem against the textbook's CG in NumPy, in double precision.

#include "support/solve.hpp"

namespace stencilcg::test {
namespace {

struct Answer {
  Index iterations;
  Values first_residuals;
  double last_residual;
  double x_norm;
  double x_at_1_2_3;
};

void expect_answer(const Operator& a, const Settings& settings, const Answer& answer) {
  SCOPED_TRACE(settings.method);
  const double tolerance = settings.method.pick(1e-5, 1e-10);
  const Outcome outcome = solve(ramp(a), settings);
  ASSERT_EQ(outcome.iterations, answer.iterations);
  ASSERT_EQ(std::ssize(outcome.history), answer.iterations + 1);
  EXPECT_EQ(outcome.status, answer.iterations == settings.max_iterations ? Status::max_iterations
                                                                         : Status::converged);
  EXPECT_LE(
      worst_error({outcome.history.begin(), outcome.history.begin() + 3}, answer.first_residuals),
      tolerance);
  // Rounding grows relative to a residual that shrinks.
  EXPECT_NEAR(outcome.history.back() / answer.last_residual, 1, settings.method.pick(1e-3, 1e-6));
  EXPECT_NEAR(length(outcome.x) / answer.x_norm, 1, tolerance);
  EXPECT_NEAR(outcome.x[(a.grid.width + 2) * a.grid.zdim + 3] / answer.x_at_1_2_3, 1, tolerance);
}

TEST(Ramp, TwoIterations) {
  const Answer answer{2,
                      {810.4791323803377, 540.2229358119195, 298.6117161172746},
                      298.6117161172746,
                      758.9594067067003,
                      50.71909038238923};
  for (const Method& method : methods({Preconditioner::none})) {
    expect_answer(uniform({5, 5, 5}), {method, 1e-3, 2}, answer);
  }
}

TEST(Ramp, Converged) {
  const Answer answer{10,
                      {810.4791323803377, 540.2229358119195, 298.6117161172746},
                      0.32025904120247767,
                      827.7741001487187,
                      78.71988115645613};
  for (const Method& method : methods({Preconditioner::none})) {
    expect_answer(uniform({5, 5, 5}), {method, 1e-3}, answer);
  }
}

TEST(Ramp, UnevenGrid) {
  const Answer answer{82,
                      {327429.1774050694, 506556.581388967, 436363.1322806717},
                      0.0031039945729235893,
                      2726848.0817961292,
                      3376.0214190638785};
  for (const Control control : {Control::device, Control::host}) {
    expect_answer(uniform({31, 17, 13}), {{false, control, Preconditioner::none}, 1e-8}, answer);
  }
}

TEST(Ramp, CentreRisingWithJ) {
  Operator a = uniform({6, 9, 7});
  for (Index column = 0; column < a.grid.columns(); ++column) {
    a.columns[column][centre] += static_cast<double>(column % a.grid.width);
  }
  const Answer answer{26,
                      {4246.232031418048, 2156.778022610407, 1331.88188634875},
                      4.08830133347718e-05,
                      1351.4468412588644,
                      44.07781395019792};
  for (const Control control : {Control::device, Control::host}) {
    expect_answer(a, {{false, control, Preconditioner::none}, 1e-8}, answer);
  }
}

}  // namespace
}  // namespace stencilcg::test
