#include "stencilcg/operators/residual_sizes.hpp"

#include <cmath>
#include <limits>

#include "stencilcg/kernels/launch.hpp"
#include "stencilcg/operators/stencil_kernel.hpp"

namespace stencilcg {
namespace {

template <class Table, class Scalar = typename Table::Scalar>
struct MeasureResidual : StencilKernel<Table, double, 3> {
  const Scalar* b;
  const Scalar* x;
  double unit;  ///< keeps the squares in range

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const std::uint32_t word = this->fixed_word(site);
    const auto& row = this->table.row(site, column);
    const auto star = this->table.around(site, x);
    const auto rounding = this->only_free(
        site, (unit * std::numeric_limits<Scalar>::epsilon()) * (row.diagonal() * star.centre),
        word);
    sums.add(0, magnitudes(this->residual(site, row, site.load(b), star, word)));
    sums.add(1, magnitudes(rounding));
    sums.add(2, rounding * rounding);
  }
};

}  // namespace

template <class Scalar>
ResidualSizes residual_sizes(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                             const Field<Scalar>& b, const Field<Scalar>& x, double residual_norm) {
  const double unit = std::min(1 / residual_norm, 1e300);
  const auto sums = a.coefficients().with_table([&](auto table) {
    return launch_stencil(
        space, "stencilcg::residual_sizes", x,
        MeasureResidual<decltype(table)>{{table, a.fixed().mask()}, b.data(), x.data(), unit});
  });
  // Subnormal values all have the same rounding, and so has a right-hand side made of them.
  const CentreRange& centres = a.coefficients().centres();
  const double underflow =
      std::numeric_limits<Scalar>::denorm_min() * std::max({1.0, centres.max, -centres.min});
  const auto cells = static_cast<double>(a.grid().whole().cells());
  return {sums[0], sums[1] / unit + underflow * cells,
          std::sqrt(sums[2]) / unit + underflow * std::sqrt(cells)};
}

template ResidualSizes residual_sizes(const ExecutionSpace&, const StencilOperator<float>&,
                                      const Field<float>&, const Field<float>&, double);
template ResidualSizes residual_sizes(const ExecutionSpace&, const StencilOperator<double>&,
                                      const Field<double>&, const Field<double>&, double);

}  // namespace stencilcg
