#include "stencilcg/medium/time_step.hpp"

#include "stencilcg/medium/solution.hpp"

namespace stencilcg::media {
namespace {

/// Adds the change to a value, and returns the sum. With `remainders`, by compensated summation.
template <class Scalar>
struct Advance {
  const Scalar* changes;
  Scalar* remainders;
  Scalar* values;

  STENCILCG_INLINE Scalar operator()(Index n) const {
    if constexpr (!TimeStep<Scalar>::carries) {
      return values[n] += changes[n];
    } else {
      constexpr double rounding = std::numeric_limits<Scalar>::epsilon() / 2;
      const double value = values[n];
      const double left = remainders[n];
      // A remainder is stale if the caller has since put a much smaller value there.
      const bool applies = changes[n] != 0 && std::fabs(left) <= rounding * std::fabs(value);
      const double sum = value + (changes[n] + (applies ? left : 0));
      const auto rounded = static_cast<Scalar>(sum);
      remainders[n] = static_cast<Scalar>(sum - rounded);
      return values[n] = rounded;
    }
  }
};

template <class Scalar>
struct Advanced {
  const Scalar* changes;
  const Scalar* values;

  STENCILCG_INLINE double operator()(Index n) const {
    return static_cast<double>(values[n]) + changes[n];
  }
};

}  // namespace

template <class Scalar>
TimeStep<Scalar>::TimeStep(const ExecutionSpace& space, const Body<Scalar>& body)
    : change_(space, "stencilcg::change", body.grid()) {
  if (carries) remainder_.emplace(space, "stencilcg::remainder", body.grid());
  update(space, body);
}

template <class Scalar>
void TimeStep<Scalar>::update(const ExecutionSpace& space, const Body<Scalar>& body) {
  floating_.emplace(space, body.system());
  error_bound_.emplace(space, body.system());
}

template <class Scalar>
void TimeStep<Scalar>::begin(const ExecutionSpace& space, const Body<Scalar>& body,
                             const Field<Scalar>& x, Field<Scalar>& b) {
  const FloatingRegions<Scalar>& floating = floating_.value();
  floating.require_balanced(space, b);
  body.interior().residual(space, b, x, 1, b);
  floating.force_balance(space, b);
  change_.set_zero(space);
}

template <class Scalar>
bool TimeStep<Scalar>::is_blurred(const ExecutionSpace& space, const Field<Scalar>& b,
                                  double b_norm, double allowed_error) const {
  const double most = allowed_error / (std::numeric_limits<Scalar>::epsilon() / 2);
  const ErrorBound<Scalar>& bound = error_bound_.value();
  return b_norm > 0 && bound.from_norm(b_norm) > most && bound.from_cells(space, b) > most;
}

template <class Scalar>
double TimeStep<Scalar>::spread_after(const ExecutionSpace& space, const Body<Scalar>& body,
                                      const Field<Scalar>& x, Range given, double xtol,
                                      double enough) const {
  const auto spread_in = [&](const Box& cells) {
    const Advanced<Scalar> sum{change_.data(), x.data()};
    Range range = range_over_body(space, "stencilcg::medium::spread", body, cells, x.data(), sum);
    const double rounding = rounding_allowance<Scalar>(range);
    range += given;
    return std::max(range.max - range.min, rounding / xtol);
  };
  const Box all = Box::whole(x.extents());
  const double sampled = spread_in(middle_row(all));
  return sampled >= enough ? sampled : spread_in(all);
}

template <class Scalar>
Range TimeStep<Scalar>::add(const ExecutionSpace& space, const Body<Scalar>& body,
                            Field<Scalar>& x) {
  const Advance<Scalar> advance{change_.data(), remainder_ ? remainder_->data() : nullptr,
                                x.data()};
  return range_over_body(space, "stencilcg::medium::advance", body, Box::whole(x.extents()),
                         x.data(), advance);
}

template class TimeStep<float>;
template class TimeStep<double>;

}  // namespace stencilcg::media
