#include "stencilcg/operators/first_residual.hpp"

#include <cmath>

#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/grid/sweep.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
struct ResidualWithNorms : StencilKernel<Scalar, double, 2, false> {
  const Scalar* b;
  const Scalar* x;
  Scalar* r;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const auto rhs = site.load(b);
    const auto residual = rhs - this->product(site, column, site.around(x));
    site.store(r, residual);
    sums.add(0, rhs * rhs);
    sums.add(1, residual * residual);
  }
};

}  // namespace

template <class Scalar>
std::optional<FirstNorms> first_residual(const ExecutionSpace& space,
                                         const ColumnStencil<Scalar>& a, const Field<Scalar>& b,
                                         const Field<Scalar>& x, Field<Scalar>& r) {
  if (a.fixed().any()) return std::nullopt;
  require_same(a.grid(), b.grid(), "b");
  require_same(a.grid(), x.grid(), "x");
  require_same(a.grid(), r.grid(), "r");
  const auto squares = stencil_sweep(space, "stencilcg::first_residual", x,
                                     ResidualWithNorms<Scalar>{{a}, b.data(), x.data(), r.data()});
  if (!is_safe_sum(squares[0]) || !is_safe_sum(squares[1])) return std::nullopt;
  return FirstNorms{std::sqrt(squares[0]), std::sqrt(squares[1])};
}

template std::optional<FirstNorms> first_residual(const ExecutionSpace&,
                                                  const ColumnStencil<float>&, const Field<float>&,
                                                  const Field<float>&, Field<float>&);
template std::optional<FirstNorms> first_residual(const ExecutionSpace&,
                                                  const ColumnStencil<double>&,
                                                  const Field<double>&, const Field<double>&,
                                                  Field<double>&);

}  // namespace stencilcg
