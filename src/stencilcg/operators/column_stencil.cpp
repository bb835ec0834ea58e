#include "stencilcg/operators/column_stencil.hpp"

#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/grid/streaming.hpp"
#include "stencilcg/grid/sweep.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
struct Product : StencilKernel<Scalar, Scalar, 0> {
  const Scalar* x;
  Scalar* y;
  bool past_caches;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& /*sums*/) const {
    // In this order, nvcc issues all loads before it waits for any.
    const std::uint32_t word = this->fixed_word(site);
    const auto values = this->product(site, column, site.around(x), word);
    if (on_gpu || !past_caches || !Site::whole) return site.store(y, values);
    if constexpr (!on_gpu) {
      constexpr Index ahead = 2048 / sizeof(Scalar);
      prefetch_pack(x + site.offset + site.row_stride + ahead);
    }
    stream_pack(y + site.offset, values);
  }
};

/// Stores scale (b - A x) in r, or without r sums its squares.
template <class Scalar, bool Store>
struct Residual : StencilKernel<Scalar, double, Store ? 0 : 1> {
  const Scalar* b;
  const Scalar* x;
  double scale;
  Scalar* r = nullptr;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& sums) const {
    const auto values = scale * this->residual(site, column, b, x);
    if constexpr (Store) {
      site.store(r, values);
    } else {
      sums.add(0, values * values);
    }
  }
};

}  // namespace

template <class Scalar>
ColumnStencil<Scalar>::ColumnStencil(const ExecutionSpace& space, const Grid& grid,
                                     const StencilSource& source)
    : grid_(grid), coefficients_(space, grid, source) {}

template <class Scalar>
void ColumnStencil<Scalar>::apply(const ExecutionSpace& space, const Field<Scalar>& x,
                                  Field<Scalar>& y) const {
  require_same(grid_, x.grid(), "x");
  require_same(grid_, y.grid(), "y");
  const bool past_caches = outgrows_caches<Scalar>(grid_.whole());
  stencil_sweep(space, "stencilcg::product", x,
                Product<Scalar>{{*this}, x.data(), y.data(), past_caches});
}

template <class Scalar>
void ColumnStencil<Scalar>::residual(const ExecutionSpace& space, const Field<Scalar>& b,
                                     const Field<Scalar>& x, double scale, Field<Scalar>& r) const {
  require_same(grid_, b.grid(), "b");
  require_same(grid_, x.grid(), "x");
  require_same(grid_, r.grid(), "r");
  stencil_sweep(space, "stencilcg::residual", x,
                Residual<Scalar, true>{{*this}, b.data(), x.data(), scale, r.data()});
}

template <class Scalar>
double ColumnStencil<Scalar>::residual_norm(const ExecutionSpace& space, const Field<Scalar>& b,
                                            const Field<Scalar>& x) const {
  require_same(grid_, b.grid(), "b");
  require_same(grid_, x.grid(), "x");
  return scaled_norm([&](double scale) {
    return stencil_sweep(space, "stencilcg::residual_norm", x,
                         Residual<Scalar, false>{{*this}, b.data(), x.data(), scale})[0];
  });
}

template class ColumnStencil<float>;
template class ColumnStencil<double>;

}  // namespace stencilcg
