#include "stencilcg/separable/factors/structure.hpp"

#include <numeric>

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/operators/uniform.hpp"
#include "stencilcg/separable/factors/column_factors.hpp"
#include "stencilcg/separable/factors/eigenbasis.hpp"
#include "stencilcg/separable/factors/line_sample.hpp"

namespace stencilcg::separable {
namespace {

/// The share by which a coefficient may differ from its factors' product. Widths that are
/// differences of coordinates have lost a few digits.
template <class Scalar>
constexpr double factor_tolerance = std::is_same_v<Scalar, float> ? 8e-6 : 1e-11;

/// That of one pencil, several of which enter a product.
template <class Scalar>
constexpr double pencil_tolerance = factor_tolerance<Scalar> / 8;

/// The links back along each axis are the neighbours' links forward.
template <class Scalar>
STENCILCG_INLINE bool links_agree(const Links<double>& c, double east, double south, double top,
                                  double ground) {
  constexpr double tolerance = factor_tolerance<Scalar>;
  return agree(c.east, east, tolerance) && agree(c.south, south, tolerance) &&
         agree(c.top, top, tolerance) && agree(c.centre, ground, tolerance);
}

/// Counts the cells of a piece of a column that are not its factors times those of their layers.
template <class Scalar>
struct UnlikeLayers {
  FreeLinks<Scalar> links;
  ColumnFactors<Scalar> columns;
  const PencilRow* layers;

  KOKKOS_FUNCTION Totals<1> operator()(Index i, Index j, Interval cells) const {
    const Links<double> c = columns({i, j, 0});
    int unlike = 0;
    for (Index k = cells.begin; k < cells.end; ++k) {
      const PencilRow layer = layers[k];
      const bool like =
          links_agree<Scalar>(links({i, j, k}), c.east * layer.mass, c.south * layer.mass,
                              c.top * layer.link, c.centre * layer.mass + c.top * layer.ground);
      unlike += like ? 0 : 1;
    }
    return {{static_cast<double>(unlike)}};
  }
};

/// Whether a column's factors are not those of the sum, whose W is `vertical` times two masses.
template <class Scalar>
struct UnlikeSum {
  ColumnFactors<Scalar> columns;
  const PencilRow* along_i;  ///< from the part's corner
  const PencilRow* along_j;
  double vertical;
  double shift;

  KOKKOS_FUNCTION bool operator()(const Cell& cell) const {
    const PencilRow i = along_i[cell.i];
    const PencilRow j = along_j[cell.j];
    return !links_agree<Scalar>(columns(cell), i.mass * j.link, i.link * j.mass,
                                vertical * i.mass * j.mass,
                                i.ground * j.mass + i.mass * (j.ground + shift * j.mass));
  }
};

template <class Scalar>
struct Conducts {
  FreeLinks<Scalar> links;

  KOKKOS_FUNCTION bool operator()(const Cell& cell) const {
    const Links<double> c = links(cell);
    return c.east + c.south > 0;
  }
};

Cell middle_column(const Extents& grid) { return {grid.height / 2, grid.width / 2, 0}; }

/// From the middle column, which has no face's ground, or else from the first that conducts.
template <class Scalar>
std::optional<Pencil> guess_layers(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  const FreeLinks<Scalar> links(a);
  const auto from = [&](const Cell& column) {
    return pencil_of(sample_line(space, a.grid(), links, column, 2), pencil_tolerance<Scalar>);
  };
  auto layers = from(middle_column(a.grid().whole()));
  if (!layers) {
    const auto other =
        find_cell(space, "stencilcg::separable::find_column", a.grid(), Conducts<Scalar>{links}, 1);
    if (other) layers = from(*other);
  }
  if (!layers || layers->size() == 1) return layers;
  // W carries the operator's scale.
  return layers->scaled(std::ldexp(1.0, -std::ilogb(layers->rows.front().link)));
}

template <class Scalar>
bool has_layers(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                const Pencil& layers) {
  const auto table = upload(space, layers.rows);
  const UnlikeLayers<Scalar> unlike{FreeLinks<Scalar>(a), {a, layers}, table.data()};
  const Box all = Box::whole(a.extents());
  const auto holds_in = [&](const Interval& i, const Interval& k) {
    const auto count = reduce_segments<Totals<1>>(space, "stencilcg::separable::compare_layers",
                                                  all & Box{i, all.j, k}, unlike);
    return !a.grid().ranks().any(count[0] > 0);
  };
  // Layered coefficients can differ from the form only in how the two ends are grounded.
  if (a.coefficients().layered() && !a.fixed().any()) {
    return holds_in(all.i, {0, 2}) && holds_in(all.i, {all.k.end - 1, all.k.end});
  }
  return holds_in(middle_row(all).i, all.k) && holds_in(all.i, all.k);
}

/// An error e has e.Ae <= |r|^2 / least, for a bound on the least eigenvalue that is not zero, and
/// no cell's e^2 exceeds e.Ae times its resistance to the ground. Lowering each M to its least
/// entry makes the eigenvalues sums of one for each axis, of which the least is over 1 /
/// trace(inverse).
double inverse_norm_of(const KroneckerSum& sum) {
  double mass = 1;
  for (const Pencil& axis : sum.axes) mass *= axis.least_mass();
  double least = sum.shift * mass;
  double to_ground = 1 / least;
  // Where nothing is grounded, the next eigenvalue counts, and the resistance between two cells.
  double next = HUGE_VAL;
  double between = 0;
  for (const Pencil& axis : sum.axes) {
    const std::vector<double> resistances = axis.resistances();
    const double across = mass / axis.least_mass();
    const double eigenvalue = across / std::reduce(resistances.begin(), resistances.end());
    const double greatest = std::ranges::max(resistances) / across;
    if (axis.grounded()) {
      least += eigenvalue;
      to_ground = std::min(to_ground, greatest);
    }
    next = std::min(next, eigenvalue);
    between += 2 * greatest;
  }
  return least > 0 ? std::sqrt(to_ground) / std::sqrt(least) : std::sqrt(between) / std::sqrt(next);
}

template <class Scalar>
std::optional<KroneckerSum> factor_plane(const ExecutionSpace& space,
                                         const StencilOperator<Scalar>& a, const Pencil& layers) {
  const Grid& grid = a.grid();
  const ColumnFactors<Scalar> columns(a, layers);
  const Cell middle = middle_column(grid.whole());
  const auto line_i = sample_line(space, grid, columns, middle, 0);
  const auto sampled_i = pencil_of(line_i, pencil_tolerance<Scalar>);
  const auto sampled_j =
      pencil_of(sample_line(space, grid, columns, middle, 1), pencil_tolerance<Scalar>);
  if (!sampled_i || !sampled_j) return std::nullopt;

  // Each line has the other's mass as a factor, and what they leave of the ground is the shift.
  const PencilRow i = sampled_i->rows[middle.i];
  const PencilRow j = sampled_j->rows[middle.j];
  const double mass = i.mass * j.mass;
  const double ground = line_i[middle.i].ground;
  const bool shifted = !agree(ground, i.ground + j.ground, pencil_tolerance<Scalar>);
  const double vertical = sample_line(space, grid, columns, middle, 2).front().link / mass;
  KroneckerSum sum{
      {sampled_i->scaled(1 / j.mass), sampled_j->scaled(1 / i.mass), layers.scaled(vertical)},
      shifted ? (ground - i.ground - j.ground) / mass : 0};

  const auto rows_i = upload(space, sum.axes[0].rows);
  const auto rows_j = upload(space, sum.axes[1].rows);
  const UnlikeSum<Scalar> unlike{columns, rows_i.data() + grid.part().i.begin,
                                 rows_j.data() + grid.part().j.begin, vertical, sum.shift};
  const bool layers_linked = vertical > 0 || layers.size() == 1;
  if (!layers_linked || find_cell(space, "stencilcg::separable::compare_plane", grid, unlike, 1)) {
    return std::nullopt;
  }
  sum.inverse_norm = inverse_norm_of(sum);
  return sum;
}

/// Its couplings may have any sign.
KroneckerSum sum_of(const Stencil<double>& c, const Extents& grid) {
  const double least = least_eigenvalue(c, grid);
  return {{Pencil::dirichlet(grid.height, -c.south), Pencil::dirichlet(grid.width, -c.east),
           Pencil::dirichlet(grid.zdim, -c.top)},
          c.centre + 2 * (c.south + c.east + c.top),
          least == 0,
          1 / least};
}

}  // namespace

template <class Scalar>
Structure find_structure(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  if (a.coefficients().by_column()) {
    const auto stencil = uniform_stencil(space, a);
    if (!stencil) return {};
    return {std::nullopt, sum_of(*stencil, a.grid().whole())};
  }
  if (a.extents().zdim > max_dense_length) return {};
  const auto layers = guess_layers(space, a);
  if (!layers || !has_layers(space, a, *layers)) return {};
  return {layers, factor_plane(space, a, *layers)};
}

template Structure find_structure(const ExecutionSpace&, const StencilOperator<float>&);
template Structure find_structure(const ExecutionSpace&, const StencilOperator<double>&);

}  // namespace stencilcg::separable
