#include "stencilcg/operators/column_stencil.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "stencilcg/grid/input_error.hpp"
#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/grid/streaming.hpp"
#include "stencilcg/grid/sweep.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
struct Product : SpanningKernel<Scalar, 0> {
  const Scalar* x;
  Scalar* y;
  bool past_caches;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& /*sums*/) const {
    // In this order, nvcc issues all loads before it waits for any.
    const std::uint32_t word = this->fixed_word(site);
    const auto values = this->product(site, column, site.around(x), word);
    if (on_gpu || !past_caches) return site.store(y, values);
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

template <class Scalar>
void require_in_range(const Stencil<double>& c, Index i, Index j) {
  using Limits = std::numeric_limits<Scalar>;
  const auto refuse = [&](double value, const char* fault) {
    std::ostringstream message;
    message << "the stencil of column (" << i << ", " << j << ") holds " << value << ", which is "
            << fault << " in f" << 8 * sizeof(Scalar);
    throw InputError(message.str());
  };
  for (const double value : {c.west, c.east, c.south, c.north, c.bottom, c.top, c.centre}) {
    if (!(std::abs(value) <= Limits::max())) refuse(value, "not finite");
  }
  if (c.centre != 0 && std::abs(c.centre) < Limits::min()) refuse(c.centre, "too small to invert");
}

}  // namespace

template <class Scalar>
ColumnStencil<Scalar>::ColumnStencil(const ExecutionSpace& space, const Grid& grid,
                                     const StencilSource& source)
    : grid_(grid), centres_{HUGE_VAL, -HUGE_VAL} {
  const auto checked = [&](Index i, Index j) {
    const Stencil<double> given = source(i, j);
    require_in_range<Scalar>(given, i, j);
    const auto stencil = stencil_cast<Scalar>(given);
    centres_.min = std::min<double>(centres_.min, stencil.centre);
    centres_.max = std::max<double>(centres_.max, stencil.centre);
    return stencil;
  };
  grid.ranks().agree([&] { coefficients_ = {space, grid.part(), grid.whole().zdim, checked}; });
  centres_ = {grid.ranks().min(centres_.min), grid.ranks().max(centres_.max)};
  const Index compact = on_part().compact() ? grid.part().columns() : 0;
  compact_share_ =
      grid.ranks().sum(static_cast<double>(compact)) / static_cast<double>(grid.whole().columns());
}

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
