#include "stencilcg/operators/first_residual.hpp"

#include <cmath>

#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/kernels/launch.hpp"
#include "stencilcg/operators/stencil_kernel.hpp"

namespace stencilcg {
namespace {

enum FirstSum { b_b, r_r, not_zero, not_stored };

template <class Table, class Scalar = typename Table::Scalar>
struct ResidualWithNorms : StencilKernel<Table, double, 4> {
  const Scalar* b;
  const Scalar* x;
  Scalar* r;
  bool spare;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const std::uint32_t word = this->fixed_word(site);
    const typename Site::Values zeros{};
    if (this->skips(site, word)) return site.store(r, zeros);
    const auto rhs = this->only_free(site, site.load(b), word);
    const auto guess = this->table.around(site, x);
    const auto residual = this->residual(site, this->table.row(site, column), rhs, guess, word);
    const bool spared = spare && guess.centre[0] == 0;
    if (!spared) site.store(r, residual);
    sums.add(b_b, rhs * rhs);
    sums.add(r_r, residual * residual);
    sums.add(not_zero, keep_where(1.0 + zeros, guess.centre));
    sums.add(not_stored, (spared ? 1.0 : 0.0) + zeros);
  }
};

}  // namespace

template <class Scalar>
std::optional<FirstNorms> first_residual(const ExecutionSpace& space,
                                         const StencilOperator<Scalar>& a, const Field<Scalar>& b,
                                         const Field<Scalar>& x, Field<Scalar>& r, bool spare) {
  require_same(a.grid(), b.grid(), "b");
  require_same(a.grid(), x.grid(), "x");
  require_same(a.grid(), r.grid(), "r");
  const auto sums = a.coefficients().with_table([&](auto table) {
    return launch_stencil(space, "stencilcg::first_residual", x,
                          ResidualWithNorms<decltype(table)>{
                              {table, a.fixed().mask()}, b.data(), x.data(), r.data(), spare});
  });
  if (!is_safe_sum(sums[r_r])) return std::nullopt;
  return FirstNorms{is_safe_sum(sums[b_b]) ? std::optional(std::sqrt(sums[b_b])) : std::nullopt,
                    std::sqrt(sums[r_r]), sums[not_zero] == 0, sums[not_stored] == 0};
}

template std::optional<FirstNorms> first_residual(const ExecutionSpace&,
                                                  const StencilOperator<float>&,
                                                  const Field<float>&, const Field<float>&,
                                                  Field<float>&, bool);
template std::optional<FirstNorms> first_residual(const ExecutionSpace&,
                                                  const StencilOperator<double>&,
                                                  const Field<double>&, const Field<double>&,
                                                  Field<double>&, bool);

}  // namespace stencilcg
