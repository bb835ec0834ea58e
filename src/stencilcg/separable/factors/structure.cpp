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

/// 1 or 0, without a branch, so that loops over cells vectorise. The links back along each axis are
/// the neighbours' links forward.
template <class Scalar>
STENCILCG_INLINE int links_differ(const Links<double>& c, double east, double south, double top,
                                  double ground) {
  const auto differ = [](double value, double other) {
    return static_cast<int>(!agree(value, other, factor_tolerance<Scalar>));
  };
  return differ(c.east, east) | differ(c.south, south) | differ(c.top, top) |
         differ(c.centre, ground);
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
    links.for_each(i, j, cells, [&](const Cell& cell, const Links<double>& own) {
      const PencilRow& layer = layers[cell.k];
      unlike +=
          links_differ<Scalar>(own, c.east * layer.mass, c.south * layer.mass, c.top * layer.link,
                               c.centre * layer.mass + c.top * layer.ground);
    });
    return {{static_cast<double>(unlike)}};
  }
};

/// Counts those that are not as a KroneckerSum has them.
template <class Scalar>
struct UnlikeSum {
  FreeLinks<Scalar> links;
  const PencilRow* rows[3];  ///< of each axis, from the part's corner
  double shift;

  KOKKOS_FUNCTION Totals<1> operator()(Index at_i, Index at_j, Interval cells) const {
    const PencilRow i = rows[0][at_i];
    const PencilRow j = rows[1][at_j];
    int unlike = 0;
    links.for_each(at_i, at_j, cells, [&](const Cell& cell, const Links<double>& c) {
      const PencilRow& k = rows[2][cell.k];
      const double across_i = j.mass * k.other_mass;
      const double across_j = i.mass * k.mass;
      const double across_k = i.other_mass * j.other_mass;
      const double ground =
          i.ground * across_i + (j.ground + shift * j.mass) * across_j + k.ground * across_k;
      unlike +=
          links_differ<Scalar>(c, j.link * across_j, i.link * across_i, k.link * across_k, ground);
    });
    return {{static_cast<double>(unlike)}};
  }
};

/// Whether `unlike` counts none of these cells on any rank.
template <class Unlike>
bool none_in(const ExecutionSpace& space, const Grid& grid, const Box& cells,
             const Unlike& unlike) {
  const auto count = reduce_segments<Totals<1>>(space, "stencilcg::separable::compare",
                                                cells & Box::whole(grid.local()), unlike);
  return !grid.ranks().any(count[0] > 0);
}

template <class Scalar>
struct Conducts {
  FreeLinks<Scalar> links;

  KOKKOS_FUNCTION bool operator()(const Cell& cell) const {
    const Links<double> c = links(cell);
    return c.east + c.south > 0;
  }
};

Cell middle_column(const Extents& grid) { return {grid.height / 2, grid.width / 2, 0}; }

template <class Scalar>
std::optional<Pencil> pencil_through(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                     const Cell& cell, int axis) {
  return pencil_of(sample_line(space, a.grid(), FreeLinks<Scalar>(a), cell, axis),
                   pencil_tolerance<Scalar>);
}

/// For an operator whose middle column does not conduct.
template <class Scalar>
std::optional<Pencil> first_conducting_column(const ExecutionSpace& space,
                                              const StencilOperator<Scalar>& a) {
  const auto column = find_cell(space, "stencilcg::separable::find_column", a.grid(),
                                Conducts<Scalar>{FreeLinks<Scalar>(a)}, 1);
  return column ? pencil_through(space, a, *column, 2) : std::nullopt;
}

/// The pencil of a column, if all columns share it.
template <class Scalar>
std::optional<Pencil> common_layers(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                    const std::optional<Pencil>& column) {
  if (!column || column->laminated()) return std::nullopt;
  // W carries the operator's scale.
  const Pencil layers = column->size() == 1
                            ? *column
                            : column->scaled(std::ldexp(1.0, -std::ilogb(column->rows[0].link)));
  const auto table = upload(space, layers.rows);
  const UnlikeLayers<Scalar> unlike{FreeLinks<Scalar>(a), {a, layers}, table.data()};
  const Box all = Box::whole(a.extents());
  // Layered coefficients can differ from the form only in how the two ends are grounded.
  const bool ends = a.coefficients().layered() && !a.fixed().any();
  const Box first = ends ? Box{all.i, all.j, {0, 2}} : middle_row(all);
  const Box second = ends ? Box{all.i, all.j, {all.k.end - 1, all.k.end}} : all;
  const bool common =
      none_in(space, a.grid(), first, unlike) && none_in(space, a.grid(), second, unlike);
  return common ? std::optional(layers) : std::nullopt;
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

/// From the lines through a cell that has no ground along k, whose column has the pencil `along_k`.
template <class Scalar>
std::optional<KroneckerSum> guess_sum(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                      const Cell& cell, const Pencil& along_k) {
  const auto line_i = sample_line(space, a.grid(), FreeLinks<Scalar>(a), cell, 0);
  const auto along_i = pencil_of(line_i, pencil_tolerance<Scalar>);
  if (!along_i || (along_i->laminated() && along_k.laminated())) return std::nullopt;
  const auto along_j = pencil_through(space, a, cell, 1);
  if (!along_j || (along_j->laminated() && (along_i->laminated() || along_k.laminated()))) {
    return std::nullopt;
  }
  // Each line has the others' masses as a factor, and what they leave of the ground is the shift.
  const PencilRow i = along_i->rows[cell.i];
  const PencilRow j = along_j->rows[cell.j];
  const PencilRow k = along_k.rows[cell.k];
  const double ground = line_i[cell.i].ground;
  const bool shifted = !agree(ground, i.ground + j.ground, pencil_tolerance<Scalar>);
  return KroneckerSum{
      {along_i->scaled(1 / (j.mass * k.other_mass)), along_j->scaled(1 / (i.mass * k.mass)),
       along_k.scaled(1 / (i.other_mass * j.other_mass))},
      shifted ? (ground - i.ground - j.ground) / (i.mass * j.mass * k.mass) : 0};
}

/// Given the middle column's pencil, and whether all columns are known to share that.
template <class Scalar>
std::optional<KroneckerSum> find_sum(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                     const Pencil& along_k, bool shared) {
  const Grid& grid = a.grid();
  Cell cell = middle_column(grid.whole());
  cell.k = along_k.first_ungrounded();
  auto sum = guess_sum(space, a, cell, along_k);
  if (!sum) return std::nullopt;

  std::vector<PencilRow> rows;
  for (const Pencil& axis : sum->axes) rows.insert(rows.end(), axis.rows.begin(), axis.rows.end());
  const auto table = upload(space, rows);
  const PencilRow* const along_j = table.data() + grid.whole().height;
  const UnlikeSum<Scalar> unlike{FreeLinks<Scalar>(a),
                                 {table.data() + grid.part().i.begin, along_j + grid.part().j.begin,
                                  along_j + grid.whole().width},
                                 sum->shift};
  const Box all = Box::whole(grid.local());
  // The lowest layer shows a column's factor of T, and that of the cell shows its own ground.
  const bool holds =
      shared ? none_in(space, grid, {all.i, all.j, {0, cell.k + 1}}, unlike)
             : none_in(space, grid, middle_row(all), unlike) && none_in(space, grid, all, unlike);
  if (!holds) return std::nullopt;
  sum->inverse_norm = inverse_norm_of(*sum);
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
  // The middle column has no face's ground.
  const auto middle = pencil_through(space, a, middle_column(a.grid().whole()), 2);
  if (!middle) return {common_layers(space, a, first_conducting_column(space, a)), std::nullopt};
  const auto layers = common_layers(space, a, middle);
  if (!layers && !middle->laminated()) return {};
  return {layers, find_sum(space, a, *middle, layers.has_value())};
}

template Structure find_structure(const ExecutionSpace&, const StencilOperator<float>&);
template Structure find_structure(const ExecutionSpace&, const StencilOperator<double>&);

}  // namespace stencilcg::separable
