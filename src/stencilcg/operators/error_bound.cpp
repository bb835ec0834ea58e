#include "stencilcg/operators/error_bound.hpp"

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/operators/cell_rows.hpp"

namespace stencilcg {
namespace {

/// B v / max v for the constant and for the parabola, and the first over the centre. As the value
/// of a Kokkos reduction, the least of each.
struct Weights {
  double values[3] = {HUGE_VAL, HUGE_VAL, HUGE_VAL};

  // A template, because Kokkos before 3.7 joins volatile values.
  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, Weights> STENCILCG_INLINE friend void operator+=(
      Self& self, const Other& other) {
    for (int n = 0; n < 3; ++n) {
      if (other.values[n] < self.values[n]) self.values[n] = other.values[n];
    }
  }
};

/// What the magnitudes of a row's couplings leave of its centre, or zero.
template <class Scalar>
STENCILCG_INLINE double excess_of(double centre, double couplings) {
  const double excess = std::fabs(centre) - couplings;
  return excess > row_sum_rounding<Scalar> * std::fabs(centre) ? excess : 0;
}

/// For coefficients by column, whose weakest cell stands for all.
template <class Scalar>
struct ColumnWeights {
  CellRows<Scalar> rows;
  Index zdim;

  KOKKOS_FUNCTION Weights operator()(const Cell& cell) const {
    const Stencil<double> c = rows.stencil(cell);
    double couplings = 0;
    for (int slot = 0; slot < neighbour_count; ++slot) {
      const bool inner = slot < 4 ? rows.in_grid(step(cell, slot)) : zdim > 1;
      if (inner) couplings += std::fabs(in_slot(c, slot));
    }
    const double centre = std::fabs(c.centre);
    if (couplings - centre > row_sum_rounding<Scalar> * centre || centre == 0) return {{0, 0, 0}};
    const double excess = excess_of<Scalar>(centre, couplings);
    const bool arches = zdim > 1 && std::fabs(c.bottom) == std::fabs(c.top);
    const auto length = static_cast<double>(zdim + 1);
    return {{excess, arches ? 8 * std::fabs(c.top) / (length * length) : 0, excess / centre}};
  }
};

/// For the other forms, where only the constant is tried.
template <class Scalar>
struct CellExcesses {
  CellRows<Scalar> rows;
  IsFixed fixed;

  /// Calls `function(k, excess, centre)` for the free cells in a piece of a column.
  template <class Function>
  STENCILCG_INLINE void for_each(Index i, Index j, Interval k, const Function& function) const {
    const auto take = [&](const Cell& cell, const Links<double>& c) {
      const double centre = c.centre + (c.west + c.east + c.south + c.north + c.bottom + c.top);
      const double couplings = std::fabs(c.west) + std::fabs(c.east) + std::fabs(c.south) +
                               std::fabs(c.north) + std::fabs(c.bottom) + std::fabs(c.top);
      function(cell.k, excess_of<Scalar>(centre, couplings), std::fabs(centre));
    };
    if (!fixed.anywhere()) return rows.for_each(i, j, k, take);
    for (Index n = k.begin; n < k.end; ++n) {
      if (!fixed({i, j, n})) take({i, j, n}, rows.links({i, j, n}));
    }
  }

  KOKKOS_FUNCTION Weights operator()(Index i, Index j, Interval k) const {
    OrderedRange excesses;
    OrderedRange shares;
    for_each(i, j, k, [&](Index /*layer*/, double excess, double centre) {
      excesses.add(excess);
      shares.add(excess / (centre > 0 ? centre : 1));
    });
    return {{excesses.values().min, 0, shares.values().min}};
  }
};

template <class Scalar>
Weights least_weights(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                      const Box& cells) {
  const char* const label = "stencilcg::error_bound";
  const CellRows<Scalar> rows(a);
  if (a.coefficients().by_column()) {
    return reduce_cells<Weights>(space, label, {cells.i, cells.j, {0, 1}},
                                 ColumnWeights<Scalar>{rows, a.extents().zdim});
  }
  return reduce_segments<Weights>(space, label, cells, CellExcesses<Scalar>{rows, IsFixed(a)});
}

/// The largest of |r| over the weight with this number.
template <class Scalar>
Largest<double> worst_in_columns(const ExecutionSpace& space, const ColumnWeights<Scalar>& weights,
                                 int number, const Field<Scalar>& r) {
  const Layout layout = r.layout();
  const Scalar* const values = r.data();
  // A GPU's thread takes many cells of a column too, so that they share its weight.
  constexpr Index run = on_gpu ? 8 : 512;
  const Box runs{{0, layout.extents.height},
                 {0, layout.extents.width},
                 {0, divide_up(layout.extents.zdim, run)}};
  return reduce_cells<Largest<double>>(
      space, "stencilcg::error_bound::columns", runs, KOKKOS_LAMBDA(const Cell& at) {
        const Cell first{at.i, at.j, at.k * run};
        const Index count =
            layout.extents.zdim - first.k < run ? layout.extents.zdim - first.k : run;
        const Scalar* const own = values + layout.offset(first);
        Largest<Scalar> largest;
        for (Index k = 0; k < count; ++k) largest += Largest<Scalar>::of(own[k]);
        return Largest<double>::of(largest.magnitude() / weights(first).values[number]);
      });
}

template <class Scalar>
Largest<double> worst_in_cells(const ExecutionSpace& space, const CellExcesses<Scalar>& excesses,
                               const Field<Scalar>& r) {
  const Layout layout = r.layout();
  const Scalar* const values = r.data();
  return reduce_segments<Largest<double>>(
      space, "stencilcg::error_bound::cells", Box::whole(layout.extents),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        const Scalar* const column = values + layout.offset(i, j, 0);
        Largest<double> largest;
        excesses.for_each(i, j, k, [&](Index layer, double excess, double /*centre*/) {
          largest += Largest<double>::of(column[layer] / excess);
        });
        return largest;
      });
}

}  // namespace

template <class Scalar>
ErrorBound<Scalar>::ErrorBound(const ExecutionSpace& space, const StencilOperator<Scalar>& a)
    : a_(a) {
  const Box all = Box::whole(a.extents());
  // Most operators without a bound show it in any row.
  for (const Box& cells : {middle_row(all), all}) {
    Weights least = least_weights(space, a, cells);
    a.grid().ranks().reduce(Reduction::min, least.values);
    least_weights_ = {least.values[0], least.values[1]};
    dominance_ = least.values[2];
    if (!exists()) return;
  }
}

template <class Scalar>
double ErrorBound<Scalar>::from_norm(double residual_norm) const {
  return exists() ? residual_norm / std::max(least_weights_[0], least_weights_[1]) : HUGE_VAL;
}

template <class Scalar>
double ErrorBound<Scalar>::from_cells(const ExecutionSpace& space, const Field<Scalar>& r) const {
  if (!exists()) return HUGE_VAL;
  const CellRows<Scalar> rows(a_);
  const int better = least_weights_[0] >= least_weights_[1] ? 0 : 1;
  const Largest<double> worst =
      a_.coefficients().by_column()
          ? worst_in_columns<Scalar>(space, {rows, a_.extents().zdim}, better, r)
          : worst_in_cells<Scalar>(space, {rows, IsFixed(a_)}, r);
  return a_.grid().ranks().max(worst.magnitude());
}

template class ErrorBound<float>;
template class ErrorBound<double>;

}  // namespace stencilcg
