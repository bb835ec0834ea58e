#include "stencilcg/separable/plane_solver/plane_problems.hpp"

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/separable/costs.hpp"
#include "stencilcg/separable/factors/column_factors.hpp"

namespace stencilcg::separable {
namespace {

/// Stores the stencil of A_plane + least W, with half of W at the bottom and half at the top.
template <class Scalar>
struct StoreWeakestMode {
  ColumnFactors<Scalar> factors;
  ColumnTable<Scalar> table;
  double least;  ///< eigenvalue
  double next;   ///< and the one after it
  double typical_centre;

  KOKKOS_FUNCTION Range operator()(const Cell& column) const {
    const Links<double> c = factors(column);
    Stencil<Scalar> stencil = stencil_cast<Scalar>(
        Stencil<double>{-c.west, -c.east, -c.south, -c.north, c.top / 2, c.top / 2, 0});
    const Stencil<double> rounded = stencil_cast<double>(stencil);
    const double links = -(rounded.west + rounded.east + rounded.south + rounded.north);
    // A ground of a rounding or two keeps a singular mode definite, however its centres round.
    const double floor = 2 * row_sum_rounding<Scalar> * (links > 0 ? links : next * c.top);
    const double centre = links + std::fmax(c.centre + least * c.top, floor);
    // A column that is fixed or out has no residual, so any diagonal serves.
    stencil.centre = static_cast<Scalar>(centre > 0 ? centre : typical_centre);
    table.store(column.i, column.j, stencil);
    return {stencil.centre, stencil.centre};
  }
};

/// Whether the weakest mode has a ground in a column that the rounding of its centre blurs.
template <class Scalar>
struct HasBlurredGround {
  ColumnFactors<Scalar> factors;
  double least;

  KOKKOS_FUNCTION bool operator()(const Cell& column) const {
    const Links<double> c = factors(column);
    const double ground = c.centre + least * c.top;
    return ground > 0 &&
           ground < 8 * row_sum_rounding<Scalar> * (c.west + c.east + c.south + c.north);
  }
};

}  // namespace

template <class Scalar>
PlaneProblems<Scalar> PlaneProblems<Scalar>::of_columns(const StencilOperator<Scalar>& a,
                                                        const SpectralEstimate& estimate) {
  const Index zdim = a.extents().zdim;
  std::vector<double> cosines(zdim);
  for (Index mode = 0; mode < zdim; ++mode) cosines[mode] = mode_cosine(mode, zdim);
  return {a, cosines, estimate};
}

template <class Scalar>
PlaneProblems<Scalar> PlaneProblems<Scalar>::of_layers(const ExecutionSpace& space,
                                                       const StencilOperator<Scalar>& a,
                                                       const Pencil& layers,
                                                       const Eigenbasis& basis,
                                                       const ColumnCoefficients<Scalar>& storage) {
  const double least = basis.values.front();
  const StoreWeakestMode<Scalar> store{{a, layers},
                                       storage.table().local(),
                                       least,
                                       basis.size() > 1 ? basis.values[1] : 0,
                                       a.coefficients().centres().max};
  Box plane = Box::whole(a.extents());
  plane.k = {0, 1};
  const Range centres = over_ranks(
      a.grid().ranks(), reduce_cells<Range>(space, "stencilcg::modal::weakest_mode", plane, store));
  const StencilOperator<Scalar> columns(a.grid(), {storage, {centres.min, centres.max}}, {});

  std::vector<double> shifts = basis.values;
  for (double& shift : shifts) shift = std::max(shift - least, 0.0);
  const bool blurred =
      !survives_rounded_diagonals(a) || find_cell(space, "stencilcg::modal::blurred", a.grid(),
                                                  HasBlurredGround<Scalar>{{a, layers}, least}, 1)
                                            .has_value();
  return {columns, shifts, estimate_spectrum(space, columns, 0), blurred};
}

template struct PlaneProblems<float>;
template struct PlaneProblems<double>;

}  // namespace stencilcg::separable
