#include <algorithm>
#include <cmath>
#include <limits>

#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/sparse/stencil_rows.hpp"
#include "stencilcg/validation/slab_product.hpp"
#include "stencilcg/validation/validation.hpp"

namespace stencilcg {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// The vectors whose norms the check needs. `rounding` is one rounding error of the terms that each
/// cell of x adds to A x.
enum Norm { of_residual, of_rhs, of_rounding, norm_count };

/// Sums the squares of `scale` times those vectors in a slab, where A x is `product`.
template <class Scalar>
struct Squares {
  typename ColumnStencil<Scalar>::Columns columns;
  Layout layout;
  const Scalar* b;
  const Scalar* x;
  double scale;
  Box slab;
  const double* product;

  KOKKOS_FUNCTION Totals<norm_count> operator()(Index i, Index j, Interval k) const {
    const auto stencil = stencil_cast<double>(columns(i, j).stencil);
    double weight = 0;
    for (int n = 0; n < full_row; ++n) weight += epsilon * std::fabs(entry_value(stencil, n));
    constexpr int lanes = on_gpu ? 1 : max_lanes<double>;
    const Index in_packs = k.size() / lanes * lanes;
    auto totals = sum<lanes>({i, j, k.begin}, in_packs, weight);
    totals += sum<1>({i, j, k.begin + in_packs}, k.size() - in_packs, weight);
    return totals;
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

}  // namespace

template <class Scalar>
Check validate_residual(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                        const Field<Scalar>& b, const Field<Scalar>& x, const SolveResult& result,
                        double rtol) {
  const ProfilingRegion region("stencilcg::validate_residual");
  require_same(a.grid(), b.grid(), "b");
  require_same(a.grid(), x.grid(), "x");
  const SlabProduct<Scalar> product(space, a);
  const auto squares = [&](double scale) {
    Totals<norm_count> totals;
    product.for_each_slab(space, x, [&](const Box& slab, const Vector<double>& a_x) {
      totals += sum_segments<norm_count>(
          space, "stencilcg::slab::squares", slab & Box::whole(a.extents()),
          Squares<Scalar>{a.columns(), x.layout(), b.data(), x.data(), scale, slab, a_x.data()});
    });
    a.grid().ranks().reduce(Reduction::sum, totals.values);
    return totals;
  };
  // One pass serves all three, unless a sum leaves the range of a double.
  const Totals<norm_count> unscaled = squares(1);
  const auto norm = [&](Norm which) {
    return scaled_norm(
        [&](double scale) { return (scale == 1 ? unscaled : squares(scale))[which]; });
  };

  const double claimed = result.status == Status::converged
                             ? std::min(result.relative_residual, rtol)
                             : result.relative_residual;
  const double rhs_norm = norm(of_rhs);
  const double found = relative(norm(of_residual), rhs_norm);
  // Both residuals round each of their eight terms, and both norms each step of a long sum.
  return at_most("residual", std::abs(found - claimed),
                 8 * (relative(norm(of_rounding), rhs_norm) + epsilon) + 1e-6 * found);
}

template Check validate_residual(const ExecutionSpace&, const ColumnStencil<float>&,
                                 const Field<float>&, const Field<float>&, const SolveResult&,
                                 double);
template Check validate_residual(const ExecutionSpace&, const ColumnStencil<double>&,
                                 const Field<double>&, const Field<double>&, const SolveResult&,
                                 double);

}  // namespace stencilcg
