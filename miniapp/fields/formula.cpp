#include "miniapp/fields/formula.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "miniapp/text.hpp"
#include "stencilcg/grid/input_error.hpp"

namespace stencilcg::miniapp {
namespace {

constexpr std::array<const char*, 3> index_names{"i", "j", "k"};

/// The remainder with the sign of the divisor, as in NumPy.
double modulo(double a, double b) {
  const double remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

void define_names(mu::Parser& parser, const Extents& grid) {
  parser.ClearConst();  // muparser's own pi has only 13 digits
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineConst("height", static_cast<double>(grid.height));
  parser.DefineConst("width", static_cast<double>(grid.width));
  parser.DefineConst("zdim", static_cast<double>(grid.zdim));
  parser.DefineFun("floor", static_cast<mu::fun_type1>([](double a) { return std::floor(a); }));
  parser.DefineFun("ceil", static_cast<mu::fun_type1>([](double a) { return std::ceil(a); }));
  parser.DefineFun("mod", modulo);
}

bool assigns(const mu::Parser& parser) {
  const mu::ParserByteCode& code = parser.GetByteCode();
  return std::any_of(code.GetBase(), code.GetBase() + code.GetSize(),
                     [](const mu::SToken& token) { return token.Cmd == mu::cmASSIGN; });
}

}  // namespace

struct Formula::Parser {
  mu::Parser expression;
  std::array<double, 3> indices{};
};

Formula::Formula(const std::string& text, const Extents& grid, std::size_t axes)
    : parser_(std::make_unique<Parser>()) {
  if (text.size() > max_formula_length) {
    throw InputError(fmt::format("a formula may have at most {} characters", max_formula_length));
  }
  const auto failure = [&](const std::string& cause) {
    return InputError(fmt::format("\"{}\" is neither a .npy file nor a formula in {}: {}{}", text,
                                  axes == 2 ? "i and j" : "i, j and k", cause,
                                  decimal_comma_hint(text)));
  };
  mu::Parser& expression = parser_->expression;
  try {
    // The optimiser turns i * 7 / height into i * (7 / height), whose floor can differ.
    expression.EnableOptimizer(false);
    define_names(expression, grid);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      expression.DefineVar(index_names.at(axis), &parser_->indices.at(axis));
    }
    expression.SetExpr(lower_case(text));
    const mu::varmap_type& used = expression.GetUsedVar();
    std::ranges::transform(index_names, uses_.begin(),
                           [&](const char* name) { return used.contains(name); });
    expression.Eval();  // compiles it
  } catch (const mu::ParserError& error) {
    throw failure(error.GetMsg());
  }
  if (expression.GetNumResults() != 1) throw failure("a comma splits it in parts");
  if (assigns(expression)) throw failure("write == to compare");
}

Formula::~Formula() = default;

double Formula::operator()(const Cell& cell) {
  std::ranges::copy(cell, parser_->indices.begin());
  return parser_->expression.Eval();
}

}  // namespace stencilcg::miniapp
