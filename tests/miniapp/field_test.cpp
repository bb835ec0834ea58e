#include <cmath>
#include <numbers>

#include "miniapp/fields/field_reader.hpp"
#include "miniapp/fields/formula.hpp"
#include "tests/miniapp/scratch.hpp"

namespace stencilcg::miniapp {
namespace {

constexpr Extents grid{49, 4, 5};

double evaluate(const std::string& text) { return Formula(text, grid, 3)({7, 2, 3}); }

/// Reads in runs that end in the middle of columns.
template <class Scalar = double>
std::vector<Scalar> values_of(const FieldSpec& spec) {
  FieldReader<Scalar> reader(spec, grid, {grid.height, grid.width, grid.zdim});
  std::vector<Scalar> values(grid.cells());
  for (Index first = 0; first < grid.cells(); first += 7) {
    reader.read(first, std::span(values).subspan(first, 7));
  }
  reader.require_no_underflow();
  return values;
}

TEST(Formulas, KnowTheirNamesAndFunctions) {
  EXPECT_EQ(evaluate("100 * i + 10 * j + k"), 723);
  EXPECT_EQ(evaluate("Height * width\n - zDim"), 191);
  EXPECT_EQ(evaluate("pi"), std::numbers::pi);
  EXPECT_EQ(evaluate("mod(-1, 3) + floor(-0.5) + ceil(0.5)"), 2);
  EXPECT_EQ(evaluate("i >= 7 && j != 1 ? -k^2 : 0"), -9);
  EXPECT_DOUBLE_EQ(evaluate("log(exp(2))"), 2);
}

TEST(Formulas, RoundInTheOrderWritten) {
  // 49 * (1 / 49) is less than 1.
  EXPECT_EQ(Formula("floor(i * 1 / 49)", grid, 3)({49, 0, 0}), 1);
}

TEST(Formulas, AreRefusedWithTheCause) {
  EXPECT_THAT(refusal([] { evaluate("1,5 * i"); }), HasSubstr("decimal comma"));
  EXPECT_THAT(refusal([] { evaluate("sin(0,5)"); }), HasSubstr("decimal comma"));
  EXPECT_THAT(refusal([] { evaluate("i = 1 ? 2 : 3"); }), HasSubstr("=="));
  EXPECT_THAT(refusal([] { evaluate("b.csv"); }), HasSubstr("neither a .npy file nor a formula"));
  EXPECT_THAT(refusal([] { evaluate(""); }), HasSubstr("empty"));
  EXPECT_THAT(refusal([] { evaluate(std::string(4001, '(')); }), HasSubstr("at most 4000"));
  EXPECT_THAT(refusal([] { return Formula("k", grid, 2).uses(0); }), HasSubstr("in i and j"));
}

TEST(Fields, RepeatAFormulaAlongTheIndicesThatItLacks) {
  for (const std::string i : {"i", "0"}) {
    for (const std::string j : {"j", "0"}) {
      for (const std::string k : {"k", "0"}) {
        std::string text = "100 * ";
        text.append(i).append(" + 10 * ").append(j).append(" + ").append(k);
        std::vector<double> expected;
        for (Index n = 0; n < grid.cells(); ++n) {
          const Index value = n / 20 * 100 * static_cast<Index>(i == "i") +
                              n / 5 % 4 * 10 * static_cast<Index>(j == "j") +
                              n % 5 * static_cast<Index>(k == "k");
          expected.push_back(static_cast<double>(value));
        }
        EXPECT_EQ(values_of({FormulaText{text}}), expected) << text;
      }
    }
  }
}

TEST(Fields, RampsCountTheCells) {
  double squares = 0;
  for (Index n = 0; n < grid.cells(); ++n) squares += std::pow(n + 100, 2);
  const std::vector<double> b = values_of({Ramp::rhs});
  const std::vector<double> x0 = values_of({Ramp::x0});
  for (Index n = 0; n < grid.cells(); ++n) {
    ASSERT_EQ(b[n], n + 1);
    ASSERT_DOUBLE_EQ(x0[n], (n + 100) / std::sqrt(squares));
  }
}

TEST(Fields, MustFitThePrecision) {
  EXPECT_THAT(refusal([] { values_of({FormulaText{"1 / (k - 2)"}}); }),
              HasSubstr("(0, 0, 2) is inf"));
  EXPECT_THAT(refusal([] { values_of<float>({1e39}); }), HasSubstr("overflows f32"));
  EXPECT_THAT(refusal([] { values_of<float>({1e-60}); }), HasSubstr("underflows f32"));
  EXPECT_EQ(values_of<float>({FormulaText{"exp(-i^2)"}}).back(), 0);
}

}  // namespace
}  // namespace stencilcg::miniapp
