#include "miniapp/deck/convert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "miniapp/text.hpp"

namespace stencilcg::miniapp {
namespace {

struct Describe {
  std::string operator()(std::monostate /*other*/) const { return "a table, date or nested list"; }
  std::string operator()(const std::string& text) const {
    return fmt::format("the text \"{}\"{}", text, decimal_comma_hint(text));
  }
  std::string operator()(const auto& value) const { return fmt::format("{}", value); }
};

[[noreturn]] void refuse_as_not(const Setting& setting, std::string_view expected) {
  const std::string given = setting.list ? fmt::format("a list of {}", setting.list->size())
                                         : std::visit(Describe{}, setting.value);
  setting.refuse(fmt::format("must be {}, not {}", expected, given));
}

template <class Type>
const Type& require_type(const Setting& setting, std::string_view expected) {
  const auto* value = std::get_if<Type>(&setting.value);
  if (value == nullptr) refuse_as_not(setting, expected);
  return *value;
}

double finite_number(const Setting& setting, std::string_view expected) {
  if (const auto* integer = std::get_if<Index>(&setting.value)) {
    return static_cast<double>(*integer);
  }
  const double number = require_type<double>(setting, expected);
  if (!std::isfinite(number)) refuse_as_not(setting, "finite");
  return number;
}

template <class Item, std::size_t Size>
void convert_list(const Setting& setting, std::array<Item, Size>& items,
                  std::string_view expected) {
  if (!setting.list) refuse_as_not(setting, expected);
  if (setting.list->size() != Size) {
    setting.refuse(fmt::format("must have {} items, not {}{}", Size, setting.list->size(),
                               setting.list->size() > Size ? " (a decimal comma splits a number"
                                                             " in two: write 0.5, not 0,5)"
                                                           : ""));
  }
  for (std::size_t n = 0; n < Size; ++n) {
    const std::string key = fmt::format("{}[{}]", setting.key, n);
    convert(Setting{key, setting.place, setting.folder, (*setting.list)[n], {}}, items[n]);
  }
}

bool names_npy_file(const Setting& setting) {
  const auto* text = std::get_if<std::string>(&setting.value);
  return text != nullptr && has_extension(*text, ".npy");
}

}  // namespace

void convert(const Setting& setting, bool& flag) {
  flag = require_type<bool>(setting, "true or false");
}

void convert(const Setting& setting, Index& count) {
  if (const auto* integer = std::get_if<Index>(&setting.value)) {
    count = *integer;
    return;
  }
  const double number = finite_number(setting, "a whole number");
  if (number != std::trunc(number)) refuse_as_not(setting, "a whole number");
  if (std::abs(number) >= 0x1p63) refuse_as_not(setting, "less than 2^63 in size");
  count = static_cast<Index>(number);
}

void convert(const Setting& setting, double& number) {
  number = finite_number(setting, "a number");
}

void convert(const Setting& setting, std::array<double, 3>& numbers) {
  convert_list(setting, numbers, "a list of 3 numbers");
}

void convert(const Setting& setting, std::filesystem::path& output) {
  output = require_type<std::string>(setting, "a file's name");
}

void convert(const Setting& setting, FieldSpec& field) {
  field.origin = setting.origin();
  const auto* text = std::get_if<std::string>(&setting.value);
  if (text == nullptr) {
    field.source = finite_number(setting, "a number, a formula or a .npy file");
  } else if (names_npy_file(setting)) {
    field.source = setting.folder / *text;
  } else if (lower_case(*text) != "ramp") {
    field.source = FormulaText{*text};
  } else if (setting.key == "problem.rhs" || setting.key == "problem.x0") {
    field.source = setting.key == "problem.rhs" ? Ramp::rhs : Ramp::x0;
  } else {
    setting.refuse("cannot be \"ramp\", which is for problem.rhs and problem.x0");
  }
}

void convert(const Setting& setting, StencilSpec& stencil) {
  if (names_npy_file(setting)) return convert(setting, stencil.emplace<FieldSpec>());
  convert_list(setting, stencil.emplace<std::array<FieldSpec, stencil_size>>(),
               "a .npy file or a list of 7 numbers or quoted formulas");
}

std::size_t find_choice(const Setting& setting, const std::vector<std::string_view>& choices) {
  const std::string expected = fmt::format("\"{}\"", fmt::join(choices, "\" or \""));
  const auto& text = require_type<std::string>(setting, expected);
  const auto found = std::ranges::find(choices, lower_case(text));
  if (found == choices.end()) {
    setting.refuse(fmt::format("= \"{}\" is not available; choose {}", text, expected));
  }
  return found - choices.begin();
}

}  // namespace stencilcg::miniapp
