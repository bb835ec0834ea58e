#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/sparse/stencil_rows.hpp"
#include "stencilcg/validation/slab_product.hpp"
#include "stencilcg/validation/validation.hpp"

namespace stencilcg {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// The vectors whose norms the check needs: the first two in the free cells. `rounding` is one
/// rounding error of the terms that each cell of x adds to A x.
enum Norm { of_residual, of_rhs, of_rounding, norm_count };

/// Sums the squares of `scale` times those vectors in a slab, where A x is `product`.
template <class Scalar>
struct Squares {
  CellRows<Scalar> rows;
  bool by_column;
  IsFixed fixed;
  Layout layout;
  const Scalar* b;
  const Scalar* x;
  double scale;
  Box slab;
  const double* product;

  KOKKOS_FUNCTION Totals<norm_count> operator()(Index i, Index j, Interval k) const {
    Totals<norm_count> totals;
    for (Cell first{i, j, k.begin}; first.k < k.end;) {
      // A cell that is out holds zero, and adds nothing.
      if (!by_column && fixed(first) && x[layout.offset(first)] == 0) {
        ++first.k;
        continue;
      }
      const Stencil<double> stencil = rows.stencil(first);
      double weight = 0;
      for (int slot = 0; slot < full_row; ++slot)
        weight += epsilon * std::fabs(in_slot(stencil, slot));
      const Index count = by_column ? run_from(first, k.end) : 1;
      constexpr int lanes = on_gpu ? 1 : max_lanes<double>;
      const Index in_packs = count / lanes * lanes;
      auto run = sum<lanes>(first, in_packs, weight);
      run += sum<1>({i, j, first.k + in_packs}, count - in_packs, weight);
      if (fixed(first)) run.values[of_residual] = run.values[of_rhs] = 0;
      totals += run;
      first.k += count;
    }
    return totals;
  }

  /// How many cells from `first`, and below `end`, are all fixed or all free.
  [[nodiscard]] STENCILCG_INLINE Index run_from(const Cell& first, Index end) const {
    if (!fixed.anywhere()) return end - first.k;
    const bool kind = fixed(first);
    Index k = first.k + 1;
    while (k < end && fixed({first.i, first.j, k}) == kind) ++k;
    return k - first.k;
  }

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Totals<norm_count> sum(const Cell& first, Index count,
                                                        double weight) const {
    const Index offset = layout.offset(first.i, first.j, first.k);
    const double* const a_x = product + slab.number(first);
    Sums<norm_count, Lanes> sums;
    const auto add = [&](Norm norm, const Pack<double, Lanes>& values) {
      sums.add(norm, (scale * values) * (scale * values));
    };
    for (Index n = 0; n < count; n += Lanes) {
      const auto rhs = convert<double>(load_unaligned<Lanes>(b + offset + n));
      add(of_residual, rhs - load_unaligned<Lanes>(a_x + n));
      add(of_rhs, rhs);
      add(of_rounding, weight * convert<double>(load_unaligned<Lanes>(x + offset + n)));
    }
    return sums.totals();
  }
};

/// The norms over all ranks. One pass serves all three, unless a sum leaves the range of a double.
template <class Scalar>
class Norms {
 public:
  Norms(const ExecutionSpace& space, const SlabProduct<Scalar>& product,
        const StencilOperator<Scalar>& a, const Field<Scalar>& b, const Field<Scalar>& x,
        CellsOfX cells, const SlabVisitor& also = {})
      : squares_([&, cells, also](double scale) {
          Totals<norm_count> totals;
          product.for_each_slab(space, x, cells, [&](const Box& slab, const Vector<double>& a_x) {
            if (also) also(slab, a_x);
            totals += reduce_segments<Totals<norm_count>>(
                space, "stencilcg::slab::squares", slab & Box::whole(a.extents()),
                Squares<Scalar>{CellRows<Scalar>(a), a.coefficients().by_column() != nullptr,
                                IsFixed(a), x.layout(), b.data(), x.data(), scale, slab,
                                a_x.data()});
          });
          a.grid().ranks().reduce(Reduction::sum, totals.values);
          return totals;
        }),
        unscaled_(squares_(1)) {}

  double operator[](Norm which) const {
    return scaled_norm(
        [&](double scale) { return (scale == 1 ? unscaled_ : squares_(scale))[which]; });
  }

 private:
  std::function<Totals<norm_count>(double scale)> squares_;
  Totals<norm_count> unscaled_;
};

}  // namespace

template <class Scalar>
Check validate_residual(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                        const Field<Scalar>& b, const Field<Scalar>& x, const SolveResult& result,
                        double rtol, const SlabVisitor& also) {
  const ProfilingRegion region("stencilcg::validate_residual");
  require_same(a.grid(), b.grid(), "b");
  require_same(a.grid(), x.grid(), "x");
  const SlabProduct<Scalar> product(space, a);
  const Norms norms(space, product, a, b, x, CellsOfX::all, also);
  // The couplings to fixed cells belong to the right-hand side.
  const double given_norm = norms[of_rhs];
  const double rhs_norm = a.fixed().linked()
                              ? Norms(space, product, a, b, x, CellsOfX::fixed)[of_residual]
                              : given_norm;

  const double claimed = result.status == Status::converged && !result.at_rounding_floor
                             ? std::min(result.relative_residual, rtol)
                             : result.relative_residual;
  // Without a right-hand side, floating regions still hold their means, and those are rounded.
  if (rhs_norm == 0) return at_most("residual", norms[of_residual], 8 * norms[of_rounding]);
  const double found = relative(norms[of_residual], rhs_norm);
  // Both residuals round each of their eight terms, and both norms each step of a long sum.
  return at_most("residual", std::abs(found - claimed),
                 8 * relative(norms[of_rounding] + epsilon * given_norm, rhs_norm) + 1e-6 * found +
                     result.net_source_share);
}

template Check validate_residual(const ExecutionSpace&, const StencilOperator<float>&,
                                 const Field<float>&, const Field<float>&, const SolveResult&,
                                 double, const SlabVisitor&);
template Check validate_residual(const ExecutionSpace&, const StencilOperator<double>&,
                                 const Field<double>&, const Field<double>&, const SolveResult&,
                                 double, const SlabVisitor&);

}  // namespace stencilcg
