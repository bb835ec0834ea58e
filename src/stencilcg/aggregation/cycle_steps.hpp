#pragma once

// The steps of a V-cycle. `Matrix` is one of the two kinds of level operator below.

#include "stencilcg/aggregation/level.hpp"
#include "stencilcg/grid/segments.hpp"
#include "stencilcg/grid/sweep.hpp"

namespace stencilcg::aggregation {

/// `scale` times the column stencil, in single precision and without its mask.
template <class Scalar>
struct FineMatrix {
  using Column = Stencil<float>;
  const ColumnCoefficients<Scalar>* columns;
  Scalar scale;

  [[nodiscard]] STENCILCG_INLINE Column column(Index number) const {
    const ColumnCoefficients<Scalar> stored = columns[number];
    const Stencil<Scalar>& c = stored.stencil;
    return stencil_cast<float>(Stencil<Scalar>{scale * c.west, scale * c.east, scale * c.south,
                                               scale * c.north, scale * c.bottom, scale * c.top,
                                               scale * c.centre});
  }
  template <class Site>
  STENCILCG_INLINE const Column& stencil(const Site& /*site*/, const Column& own) const {
    return own;
  }
  /// Zero in the fixed cells and the padding, as the inverse diagonal is.
  template <class Values>
  STENCILCG_INLINE Values masked(const Column& own, const Values& inverse, const Values& x) const {
    return own.centre * inverse * x;
  }
};

struct CoarseMatrix {
  struct Column {};
  const float *south, *east, *top, *diagonal;

  [[nodiscard]] STENCILCG_INLINE static Column column(Index /*number*/) { return {}; }
  template <class Site>
  STENCILCG_INLINE auto stencil(const Site& site, Column /*own*/) const {
    const auto along_i = site.around(south);
    const auto along_j = site.around(east);
    const auto along_k = site.around(top);
    return Stencil<typename Site::Values>{along_j.west,       along_j.centre, along_i.centre,
                                          along_i.north,      along_k.bottom, along_k.centre,
                                          site.load(diagonal)};
  }
  /// Where nothing is free, all coefficients are zero already.
  template <class Values>
  STENCILCG_INLINE static Values masked(Column /*own*/, const Values& /*inverse*/,
                                        const Values& x) {
    return x;
  }
};

/// With a `weight`, to = u + weight (f - A u) / diagonal. With none, to = f - A u.
template <class Matrix>
struct Relax : Matrix {
  using Real = float;
  static constexpr int sum_count = 0;
  const float *inverse_diagonal, *f, *u;
  float* to;
  float weight;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& own, Sums& /*sums*/) const {
    const auto star = site.around(u);
    const auto inverse = site.load(inverse_diagonal);
    const auto residual = site.load(f) - apply_stencil(this->stencil(site, own), star);
    site.store(to, weight == 0 ? this->masked(own, inverse, residual)
                               : star.centre + weight * inverse * residual);
  }
};

/// u = weight f / diagonal, which is Relax from u = 0.
struct StartRelaxing : PointwiseKernel<float, 0> {
  const float *inverse_diagonal, *f;
  float* u;
  float weight;

  template <class Site, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, Column /*own*/, Sums& /*sums*/) const {
    site.store(u, weight * site.load(inverse_diagonal) * site.load(f));
  }
};

/// Each merged cell gets the sum of its children.
struct AddChildren {
  Coarsening step;
  Global<const float> fine;
  Global<float> coarse;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Interval segment) const {
    const Interval rows = step.i.children(i);
    const Interval columns = step.j.children(j);
    // A child that is not there repeats the first with no weight, so that the loops have no branch.
    const float* const a = fine(rows.begin, columns.begin);
    const float* const b = fine(rows.begin, columns.end - 1);
    const float* const c = fine(rows.end - 1, columns.begin);
    const float* const d = fine(rows.end - 1, columns.end - 1);
    const auto has_b = static_cast<float>(columns.size() - 1);
    const auto has_c = static_cast<float>(rows.size() - 1);
    const auto layer = [=](Index k) { return a[k] + has_b * b[k] + has_c * (c[k] + has_b * d[k]); };
    float* __restrict const to = coarse(i, j);
    const Index pairs = step.k.shift == 1 ? step.k.fine / 2 : 0;
    Index k = segment.begin;
    for (const Index end = pairs < segment.end ? pairs : segment.end; k < end; ++k) {
      to[k] = layer(2 * k) + layer(2 * k + 1);
    }
    for (; k < segment.end; ++k) to[k] = layer(k + pairs);
  }
};

/// Each free cell gains the value of its parent.
struct AddParent {
  Coarsening step;
  Global<const float> coarse;
  Global<const float> inverse_diagonal;
  Global<float> fine;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Interval segment) const {
    const float* const from = coarse(step.i.parent(i), step.j.parent(j));
    const float* const inverse = inverse_diagonal(i, j);
    float* __restrict const to = fine(i, j);
    const auto add = [=](Index k, float value) { to[k] += inverse[k] != 0 ? value : 0; };
    Index k = segment.begin;
    if (!on_gpu && step.k.shift == 1) {
      // Segments start at even cells, and in pairs the loop takes SIMD instructions.
      for (Index pair = k / 2; pair < segment.end / 2; ++pair, k += 2) {
        add(2 * pair, from[pair]);
        add(2 * pair + 1, from[pair]);
      }
    }
    for (; k < segment.end; ++k) add(k, from[step.k.parent(k)]);
  }
};

}  // namespace stencilcg::aggregation
