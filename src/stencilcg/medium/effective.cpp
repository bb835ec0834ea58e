// The flow through a body is its dissipation over the drop between its faces. The true solution
// minimises that sum, so it is accurate to the square of the error, unlike the flow at a face. But
// in a very good conductor it can be mostly the rounding of x, and the flows then serve.

#include "stencilcg/medium/effective.hpp"

#include "stencilcg/operators/cell_rows.hpp"

namespace stencilcg::media {
namespace {

enum Sum { dissipation, crossing, exposure };

/// Gives a link's dissipation for a unit drop; its weight if its ends lie on both sides of a level
/// between the held values, as some link of any path from face to face does; and its dissipation
/// for a difference as large as the values.
struct LinkTerms {
  double per_drop;
  double level;

  STENCILCG_INLINE Totals<3> operator()(double link, double u, double other) const {
    const double difference = (u - other) * per_drop;
    return {{link * difference * difference, (u < level) != (other < level) ? link : 0,
             link * (u * per_drop) * (u * per_drop)}};
  }
};

template <class Scalar, class Table>
Totals<3> between_cells(const ExecutionSpace& space, const Body<Scalar>& body, const Table& table,
                        const LinkTerms& terms, const Field<Scalar>& field) {
  const Scalar* const x = field.data();
  const CellSet out = body.out();
  const Layout layout = field.layout();
  return reduce_segments<Totals<3>>(
      space, "stencilcg::medium::dissipation", Box::whole(field.extents()),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Totals<3> total;
        out.for_each_other(i, j, k, [&](const Cell& cell) {
          const Links<double> links = table.links(cell);
          const Index n = layout.offset(cell);
          table.prefetch_ahead(n);
          prefetch_ahead(x + n + layout.row_stride, layout);
          Totals<3> sum = terms(links.south, x[n], x[n + layout.row_stride]);
          sum += terms(links.east, x[n], x[n + layout.column_stride]);
          sum += terms(links.top, x[n], x[cell.k + 1 < layout.extents.zdim ? n + 1 : n - cell.k]);
          total += sum;
        });
        return total;
      });
}

template <class Scalar>
Totals<3> at_face(const ExecutionSpace& space, const FaceLinks& links, double value,
                  const LinkTerms& terms, const Field<Scalar>& field) {
  const Scalar* const x = field.data();
  const Layout layout = field.layout();
  return reduce_cells<Totals<3>>(
      space, "stencilcg::medium::face_dissipation", links.cells, KOKKOS_LAMBDA(const Cell& cell) {
        return terms(links.conductance(cell), x[layout.offset(cell)], value);
      });
}

/// The flow for a unit drop between the faces of an axis, which hold `low` and `high`, to a share
/// `xtol` if that is positive.
template <class Scalar>
double through_conductance(const ExecutionSpace& space, const Body<Scalar>& body, int axis,
                           double low, double high, const Budget& budget, double xtol,
                           const Field<Scalar>& x) {
  // Not halfway, which is a likely first guess for closed pores to keep.
  constexpr double share = 0.381966;
  const LinkTerms terms{1 / (high - low), low + share * (high - low)};
  x.exchange_halo(space);
  const Coefficients<Scalar>& form = body.system().coefficients();
  Totals<3> sum = form.layered() ? between_cells(space, body, form.layered()->table(), terms, x)
                                 : between_cells(space, body, form.by_cell()->table(), terms, x);
  sum += at_face(space, body.face(low_face(axis)), low, terms, x);
  sum += at_face(space, body.face(high_face(axis)), high, terms, x);
  body.grid().ranks().reduce(Reduction::sum, sum.values);
  if (sum[crossing] == 0) return 0;
  constexpr double epsilon = std::numeric_limits<Scalar>::epsilon();
  if (xtol == 0 || epsilon * epsilon * sum[exposure] <= xtol * sum[dissipation])
    return sum[dissipation];
  return (budget.faces[low_face(axis)].net - budget.faces[high_face(axis)].net) / 2 / (low - high);
}

}  // namespace

template <class Scalar>
void add_effective_properties(const ExecutionSpace& space, const Body<Scalar>& body,
                              const Sources& sources, const Supply& supply, const Budget& budget,
                              double xtol, const Field<Scalar>& x, MediumResult& result) {
  if (!body.through_axis()) return;
  double other_flows = budget.sources.magnitudes + budget.reaction.magnitudes;
  for (int n = 0; n < face_count; ++n) {
    if (body.kind(n) == FaceKind::flux) other_flows += budget.faces[n].magnitudes;
  }
  const int axis = *body.through_axis();
  const Range& low = supply.values[low_face(axis)];
  const Range& high = supply.values[high_face(axis)];
  if (other_flows > 0 || low.min < low.max || high.min < high.max) return;
  // A face has no values in effect if no cell there conducts.
  const bool blocked = low.empty() || high.empty();
  const std::optional<double> low_number = sources.face_value(low_face(axis)).number();
  if (low_number && low_number == sources.face_value(high_face(axis)).number()) return;
  if (!blocked && low.min == high.min) return;

  const Geometry& geometry = body.geometry();
  const double conductance =
      blocked ? 0 : through_conductance(space, body, axis, low.min, high.min, budget, xtol, x);
  const double length = geometry.length(axis);
  const double conductivity = conductance * length / (geometry.volume() / length);
  result.effective_conductivity = conductivity;
  if (const auto& material = body.one_material()) {
    const double ideal = material->conductivity.at(axis) * (material->volume / geometry.volume());
    result.tortuosity = conductivity > 0 ? ideal / conductivity : HUGE_VAL;
  }
}

template void add_effective_properties(const ExecutionSpace&, const Body<float>&, const Sources&,
                                       const Supply&, const Budget&, double, const Field<float>&,
                                       MediumResult&);
template void add_effective_properties(const ExecutionSpace&, const Body<double>&, const Sources&,
                                       const Supply&, const Budget&, double, const Field<double>&,
                                       MediumResult&);

}  // namespace stencilcg::media
