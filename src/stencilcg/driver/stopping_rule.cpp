#include "stencilcg/driver/stopping_rule.hpp"

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/operators/cell_rows.hpp"
#include "stencilcg/operators/residual_sizes.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
Range range_of(const ExecutionSpace& space, const Field<Scalar>& x, const Box& cells,
               const FixedMask& left_out) {
  const Layout layout = x.layout();
  const Scalar* const values = x.data();
  const auto own = reduce_cells<Range>(
      space, "stencilcg::spread", cells, KOKKOS_LAMBDA(const Cell& cell) {
        const Index n = layout.offset(cell);
        return left_out.holds(n) ? Range{} : Range{values[n], values[n]};
      });
  return over_ranks(x.grid().ranks(), own);
}

}  // namespace

template <class Scalar>
Allowance StoppingRule<Scalar>::allowance(const ExecutionSpace& space, bool from_sample) const {
  const Box all = Box::whole(x_.extents());
  // A medium's fixed cells include those that are out, whose values mean nothing.
  Range range = range_of(space, x_, from_sample ? middle_row(all) : all,
                         scales_ != nullptr ? a_.fixed().mask() : FixedMask{});
  if (range.empty()) range = {0, 0};
  const double rounding = rounding_allowance<Scalar>(range);
  if (scales_ != nullptr) range += Range{scales_->least_given, scales_->greatest_given};
  double error = xtol_ * range.max - xtol_ * range.min;
  if (scales_ != nullptr && scales_->spread_of_sum) {
    error = std::min(error, xtol_ * scales_->spread_of_sum(x_, error / xtol_));
  }
  error = std::max(error, rounding);
  return {error, error / xtol_};
}

template <class Scalar>
bool StoppingRule<Scalar>::at_rounding_floor(const ExecutionSpace& space,
                                             double residual_norm) const {
  return residual_norm <= 2 * residual_sizes(space, a_, b_, x_, residual_norm).rounding_norm;
}

template <class Scalar>
double StoppingRule<Scalar>::imbalance(const ExecutionSpace& space, double residual_norm) const {
  if (scales_ == nullptr || !scales_->largest_flow) return 0;
  const double allowed = 10 * xtol_ * scales_->largest_flow(x_);
  if (residual_norm * std::sqrt(a_.grid().whole().cells()) <= allowed) return 0;
  const ResidualSizes sizes = residual_sizes(space, a_, b_, x_, residual_norm);
  return sizes.sum / (allowed + 2 * sizes.rounding_sum);
}

template class StoppingRule<float>;
template class StoppingRule<double>;

}  // namespace stencilcg
