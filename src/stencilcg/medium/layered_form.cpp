#include "stencilcg/grid/findings.hpp"
#include "stencilcg/medium/forms.hpp"
#include "stencilcg/runtime/tables.hpp"

namespace stencilcg::media {
namespace {

Box lowest_layer(Box cells) {
  cells.k = cells.k & Interval{0, 1};
  return cells;
}

}  // namespace

template <class Scalar>
bool store_profile(const ExecutionSpace& space, const Widths& thickness,
                   const LayerFactors& factors, const LayeredCoefficients<Scalar>& form) {
  const Index zdim = form.layout.extents.zdim;
  bool underflow = false;
  std::vector<Scalar> values;
  const auto append = [&](const auto& value_at) {
    for (Index k = 0; k < form.layout.column_stride; ++k) {
      const double value = k < zdim ? value_at(k) : 0;
      underflow = underflow || (value > 0 && value < std::numeric_limits<Scalar>::min());
      values.push_back(static_cast<Scalar>(value));
    }
  };
  const auto resistance = [&](Index k) { return thickness[k] / factors.upward[k]; };
  const auto up = [&](Index k) {
    return k + 1 < zdim || form.periodic_k ? 2 / (resistance(k) + resistance((k + 1) % zdim)) : 0;
  };
  append([&](Index k) { return thickness[k] * factors.sideways[k]; });
  append([&](Index k) { return up((k + zdim - 1) % zdim); });
  append(up);
  append([&](Index k) { return k == 0 ? 1 : 0; });
  append([&](Index k) { return k == zdim - 1 ? 1 : 0; });
  upload(space, values, form.profile.data());
  return underflow;
}

template <class Scalar>
bool store_links(const ExecutionSpace& space, const Grid& grid, int axis,
                 const Resistivity<Scalar>& resistivity, LayeredCoefficients<Scalar>& form) {
  const auto columns = form.columns;
  const Box reach = Box::reach(grid);
  const auto store = KOKKOS_LAMBDA(const Cell& cell) {
    LayeredColumn<Scalar>& column = columns(resistivity.layout.column_number(cell.i, cell.j));
    if (axis == 2) {
      const double vertical = area_of(resistivity.widths, 2, cell) / resistivity(cell);
      column.vertical = static_cast<Scalar>(vertical);
      return Findings{resistivity.underflows(vertical, cell, cell)};
    }
    const Cell before{cell.i - 1 + axis, cell.j - axis, 0};
    const Cell after{cell.i + 1 - axis, cell.j + axis, 0};
    const double side = width_of(resistivity.widths, 1 - axis, cell);
    const double back = reach.holds(before) ? resistivity.link(axis, before, cell, side) : 0;
    const double forth = reach.holds(after) ? resistivity.link(axis, cell, after, side) : 0;
    (axis == 0 ? column.north : column.west) = static_cast<Scalar>(back);
    (axis == 0 ? column.south : column.east) = static_cast<Scalar>(forth);
    return Findings{reach.holds(after) ? resistivity.underflows(forth, cell, after) : 0};
  };
  const auto found = reduce_cells<Findings>(space, "stencilcg::medium::column_links",
                                            lowest_layer(Box::whole(grid.local())), store);
  return found.bits != 0;
}

template <class Scalar>
void store_grounds(const ExecutionSpace& space, const CellWidths::Table& widths,
                   const GroundDensity& density, LayeredCoefficients<Scalar>& form) {
  const auto columns = form.columns;
  const Layout layout = form.layout;
  for_each_segment(
      space, "stencilcg::medium::column_grounds", lowest_layer(Box::whole(layout.extents)),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip strip(i, j, k);
        density.read(strip);
        LayeredColumn<Scalar>& column = columns(layout.column_number(i, j));
        column.ground = static_cast<Scalar>(strip[0] * area_of(widths, 2, strip.first));
        column.bottom_ground = column.top_ground = 0;
      });
}

template <class Scalar>
void add_to_grounds(const ExecutionSpace& space, const FaceLinks& face,
                    LayeredCoefficients<Scalar>& form) {
  const auto columns = form.columns;
  const Layout layout = form.layout;
  const bool side = axis_of(face.face) != 2;
  for_each_cell(
      space, "stencilcg::medium::column_face_grounds", side ? lowest_layer(face.cells) : face.cells,
      KOKKOS_LAMBDA(const Cell& cell) {
        LayeredColumn<Scalar>& column = columns(layout.column_number(cell.i, cell.j));
        Scalar& ground = side                       ? column.ground
                         : face.face == low_face(2) ? column.bottom_ground
                                                    : column.top_ground;
        const double thickness = side ? width_of(face.widths, 2, cell) : 1;
        ground = static_cast<Scalar>(ground + face.conductance(cell) / thickness);
      });
}

template <class Scalar>
LayeredCoefficients<Scalar> with_own_grounds(const ExecutionSpace& space,
                                             const LayeredCoefficients<Scalar>& form,
                                             const LayeredCoefficients<Scalar>* earlier) {
  LayeredCoefficients<Scalar> copy = form;
  copy.columns = earlier != nullptr ? earlier->columns
                                    : allocate<decltype(copy.columns)>("stencilcg::coefficients",
                                                                       form.columns.size());
  Kokkos::deep_copy(space, copy.columns, form.columns);
  return copy;
}

template bool store_links(const ExecutionSpace&, const Grid&, int, const Resistivity<float>&,
                          LayeredCoefficients<float>&);
template bool store_links(const ExecutionSpace&, const Grid&, int, const Resistivity<double>&,
                          LayeredCoefficients<double>&);
template bool store_profile(const ExecutionSpace&, const Widths&, const LayerFactors&,
                            const LayeredCoefficients<float>&);
template bool store_profile(const ExecutionSpace&, const Widths&, const LayerFactors&,
                            const LayeredCoefficients<double>&);
template void store_grounds(const ExecutionSpace&, const CellWidths::Table&, const GroundDensity&,
                            LayeredCoefficients<float>&);
template void store_grounds(const ExecutionSpace&, const CellWidths::Table&, const GroundDensity&,
                            LayeredCoefficients<double>&);
template void add_to_grounds(const ExecutionSpace&, const FaceLinks&, LayeredCoefficients<float>&);
template void add_to_grounds(const ExecutionSpace&, const FaceLinks&, LayeredCoefficients<double>&);
template LayeredCoefficients<float> with_own_grounds(const ExecutionSpace&,
                                                     const LayeredCoefficients<float>&,
                                                     const LayeredCoefficients<float>*);
template LayeredCoefficients<double> with_own_grounds(const ExecutionSpace&,
                                                      const LayeredCoefficients<double>&,
                                                      const LayeredCoefficients<double>*);

}  // namespace stencilcg::media
