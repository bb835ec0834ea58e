#include "stencilcg/grid/findings.hpp"
#include "stencilcg/medium/forms.hpp"

namespace stencilcg::media {
namespace {

/// Links each of `cells` to the one that lies `jump` further along the axis.
template <int Axis, class Scalar>
bool link_cells(const ExecutionSpace& space, const Box& cells, Index jump,
                const Resistivity<Scalar>& resistivity, Field<Scalar>& field) {
  Scalar* const links = field.data();
  const auto store = KOKKOS_LAMBDA(const Cell& cell) {
    const Cell next{cell.i + (Axis == 0 ? jump : 0), cell.j + (Axis == 1 ? jump : 0),
                    cell.k + (Axis == 2 ? jump : 0)};
    const double link = resistivity.link(Axis, cell, next, area_of(resistivity.widths, Axis, cell));
    const Findings found{resistivity.underflows(link, cell, next)};
    links[resistivity.layout.offset(cell)] = static_cast<Scalar>(link);
    return found;
  };
  const auto found = reduce_cells<Findings>(space, "stencilcg::medium::links", cells, store);
  if constexpr (Axis != 2) field.exchange_halo(space);
  return found.bits != 0;
}

}  // namespace

// The links out of the grid are never written, and so stay zero.
template <class Scalar>
bool store_links(const ExecutionSpace& space, const Grid& grid, int axis,
                 const Resistivity<Scalar>& resistivity, CellCoefficients<Scalar>& form) {
  const Box own = Box::whole(grid.local());
  Box with_next = Box::reach(grid);
  --(axis == 0 ? with_next.i : axis == 1 ? with_next.j : with_next.k).end;
  if (axis == 0) return link_cells<0>(space, own & with_next, 1, resistivity, form.south);
  if (axis == 1) return link_cells<1>(space, own & with_next, 1, resistivity, form.east);
  const bool underflow = link_cells<2>(space, own & with_next, 1, resistivity, form.top);
  if (!grid.periodic()[2]) return underflow;
  return link_cells<2>(space, face_cells(grid, high_face(2)), 1 - own.k.end, resistivity,
                       form.top) ||
         underflow;
}

template <class Scalar>
void store_grounds(const ExecutionSpace& space, const CellWidths::Table& widths,
                   const GroundDensity& density, CellCoefficients<Scalar>& form) {
  Scalar* const grounds = form.ground.data();
  const Layout layout = form.ground.layout();
  for_each_segment(
      space, "stencilcg::medium::grounds", Box::whole(layout.extents),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip strip(i, j, k);
        density.read(strip);
        Scalar* const out = grounds + layout.offset(strip.first);
        const double area = area_of(widths, 2, strip.first);
        for (int n = 0; n < strip.size(); ++n) {
          out[n] = static_cast<Scalar>(strip[n] * (area * width_of(widths, 2, strip.cell(n))));
        }
      });
}

template <class Scalar>
void add_to_grounds(const ExecutionSpace& space, const FaceLinks& face,
                    CellCoefficients<Scalar>& form) {
  Scalar* const grounds = form.ground.data();
  const Layout layout = form.ground.layout();
  for_each_cell(
      space, "stencilcg::medium::face_grounds", face.cells, KOKKOS_LAMBDA(const Cell& cell) {
        Scalar& ground = grounds[layout.offset(cell)];
        ground = static_cast<Scalar>(ground + face.conductance(cell));
      });
}

template <class Scalar>
CellCoefficients<Scalar> with_own_grounds(const ExecutionSpace& space,
                                          const CellCoefficients<Scalar>& form,
                                          const CellCoefficients<Scalar>* earlier) {
  return {form.south, form.east, form.top,
          earlier != nullptr ? earlier->ground
                             : Field<Scalar>(space, "stencilcg::links", form.ground.grid())};
}

template bool store_links(const ExecutionSpace&, const Grid&, int, const Resistivity<float>&,
                          CellCoefficients<float>&);
template bool store_links(const ExecutionSpace&, const Grid&, int, const Resistivity<double>&,
                          CellCoefficients<double>&);
template void store_grounds(const ExecutionSpace&, const CellWidths::Table&, const GroundDensity&,
                            CellCoefficients<float>&);
template void store_grounds(const ExecutionSpace&, const CellWidths::Table&, const GroundDensity&,
                            CellCoefficients<double>&);
template void add_to_grounds(const ExecutionSpace&, const FaceLinks&, CellCoefficients<float>&);
template void add_to_grounds(const ExecutionSpace&, const FaceLinks&, CellCoefficients<double>&);
template CellCoefficients<float> with_own_grounds(const ExecutionSpace&,
                                                  const CellCoefficients<float>&,
                                                  const CellCoefficients<float>*);
template CellCoefficients<double> with_own_grounds(const ExecutionSpace&,
                                                   const CellCoefficients<double>&,
                                                   const CellCoefficients<double>*);

}  // namespace stencilcg::media
