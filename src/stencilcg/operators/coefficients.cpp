#include "stencilcg/operators/coefficients.hpp"

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/operators/free_links.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
CentreRange centres_of_free_cells(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  const FreeLinks<Scalar> links(a);
  const auto of_segment = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    OrderedRange range;
    links.for_each(i, j, k, [&](const Cell& /*cell*/, const Links<double>& c) {
      const double centre = c.centre + (c.west + c.east + c.south + c.north + c.bottom + c.top);
      range.add(centre, std::fabs(c.centre) + std::fabs(c.west) + std::fabs(c.east) +
                                std::fabs(c.south) + std::fabs(c.north) + std::fabs(c.bottom) +
                                std::fabs(c.top) !=
                            0);
    });
    return range.values();
  };
  const Range range = over_ranks(
      a.grid().ranks(),
      reduce_segments<Range>(space, "stencilcg::centres", Box::whole(a.extents()), of_segment));
  return CentreRange::of(range.min, range.max);
}

}  // namespace

template <class Scalar>
StencilOperator<Scalar> operator_of(const ExecutionSpace& space, const Grid& grid,
                                    const typename Coefficients<Scalar>::Form& form,
                                    const FixedCells& fixed, const CellWidths& widths) {
  const StencilOperator<Scalar> unmeasured(grid, {form, {1, 1}}, fixed);
  return {grid, {form, centres_of_free_cells(space, unmeasured), widths}, fixed};
}

template StencilOperator<float> operator_of(const ExecutionSpace&, const Grid&,
                                            const Coefficients<float>::Form&, const FixedCells&,
                                            const CellWidths&);
template StencilOperator<double> operator_of(const ExecutionSpace&, const Grid&,
                                             const Coefficients<double>::Form&, const FixedCells&,
                                             const CellWidths&);

}  // namespace stencilcg
