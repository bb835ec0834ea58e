#include "miniapp/fields/field_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "stencilcg/grid/input_error.hpp"

namespace stencilcg::miniapp {

template <class Scalar>
FieldReader<Scalar>::FieldReader(FieldSpec spec, const Extents& grid, Shape shape)
    : spec_(std::move(spec)), shape_(std::move(shape)) {
  try {
    source_ = open_source(spec_, grid, shape_);
  } catch (const InputError& error) {
    throw InputError(spec_.origin + ": " + error.what());
  }
}

template <class Scalar>
void FieldReader<Scalar>::read(Index first, std::span<Scalar> values) {
  using Limits = std::numeric_limits<Scalar>;
  const auto fits = [](double value) { return std::abs(value) <= Limits::max(); };
  const auto is_normal = [](double value) { return std::abs(value) >= Limits::min(); };
  const auto is_non_zero = [](double value) { return value != 0; };

  // Short enough to stay in the fastest cache from one pass to the next.
  std::vector<double> buffer(std::min<std::size_t>(values.size(), 2048));
  while (!values.empty()) {
    const auto part = std::span(buffer).first(std::min(buffer.size(), values.size()));
    source_(first, part);
    if (const auto bad = std::ranges::find_if_not(part, fits); bad != part.end()) {
      refuse(fmt::format("the value at {} is {}, which {}",
                         tuple_text(unravel(first + (bad - part.begin()), shape_)), *bad,
                         std::isfinite(*bad) ? "overflows f32" : "is not finite"));
    }
    saw_non_zero_ = saw_non_zero_ || std::ranges::any_of(part, is_non_zero);
    saw_normal_ = saw_normal_ || (saw_non_zero_ && std::ranges::any_of(part, is_normal));
    std::ranges::copy(part, values.begin());
    values = values.subspan(part.size());
    first += std::ssize(part);
  }
}

template <class Scalar>
void FieldReader<Scalar>::require_no_underflow() const {
  if (saw_non_zero_ && !saw_normal_) {
    refuse(fmt::format("even the largest value underflows f{}", 8 * sizeof(Scalar)));
  }
}

template <class Scalar>
void FieldReader<Scalar>::refuse(const std::string& cause) const {
  const auto* file = std::get_if<std::filesystem::path>(&spec_.source);
  throw InputError(spec_.origin + ": " + (file != nullptr ? file->string() + ": " : "") + cause);
}

template class FieldReader<float>;
template class FieldReader<double>;

}  // namespace stencilcg::miniapp
