#include "stencilcg/operators/first_residual.hpp"

#include <cmath>

#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/grid/sweep.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
struct ResidualWithNorms : StencilKernel<Scalar, double, 3> {
  const Scalar* b;
  const Scalar* x;
  Scalar* r;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const std::uint32_t word = this->fixed_word(site);
    const auto rhs = site.load(b);
    const auto guess = site.around(x);
    const auto residual = this->only_free(site, rhs - this->product(site, column, guess, 0), word);
    site.store(r, residual);
    sums.add(0, rhs * rhs);
    sums.add(1, residual * residual);
    sums.add(2, keep_where(1.0 + typename Site::Values{}, guess.centre));
  }
};

}  // namespace

template <class Scalar>
std::optional<FirstNorms> first_residual(const ExecutionSpace& space,
                                         const ColumnStencil<Scalar>& a, const Field<Scalar>& b,
                                         const Field<Scalar>& x, Field<Scalar>& r) {
  require_same(a.grid(), b.grid(), "b");
  require_same(a.grid(), x.grid(), "x");
  require_same(a.grid(), r.grid(), "r");
  const auto sums = stencil_sweep(space, "stencilcg::first_residual", x,
                                  ResidualWithNorms<Scalar>{{a}, b.data(), x.data(), r.data()});
  if (!is_safe_sum(sums[1])) return std::nullopt;
  return FirstNorms{is_safe_sum(sums[0]) ? std::optional(std::sqrt(sums[0])) : std::nullopt,
                    std::sqrt(sums[1]), sums[2] == 0};
}

template std::optional<FirstNorms> first_residual(const ExecutionSpace&,
                                                  const ColumnStencil<float>&, const Field<float>&,
                                                  const Field<float>&, Field<float>&);
template std::optional<FirstNorms> first_residual(const ExecutionSpace&,
                                                  const ColumnStencil<double>&,
                                                  const Field<double>&, const Field<double>&,
                                                  Field<double>&);

}  // namespace stencilcg
