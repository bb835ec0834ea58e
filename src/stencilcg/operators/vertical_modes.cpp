#include "stencilcg/operators/vertical_modes.hpp"

#include <algorithm>

namespace stencilcg {

template <class Scalar>
std::vector<ColumnStencil<double>> lowest_modes(const ExecutionSpace& space,
                                                const ColumnStencil<Scalar>& a, int sign) {
  const Extents grid = a.extents();
  const auto columns = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a.columns());
  const auto mode = [&](double top_weight) {
    return ColumnStencil<double>(space, {grid.height, grid.width, 1}, [&](Index i, Index j) {
      const auto c = stencil_cast<double>(columns(i, j).stencil);
      return Stencil<double>{sign * c.west,
                             sign * c.east,
                             sign * c.south,
                             sign * c.north,
                             0,
                             0,
                             sign * (c.centre + top_weight * c.top)};
    });
  };
  if (grid.zdim == 1) return {mode(0)};

  // The least eigenvalue is concave in the weight, so it belongs to the first mode or the last.
  // Where all tops have one sign, it is the one that lowers every centre.
  const auto any_top = [&](int with_sign) {
    return std::any_of(columns.data(), columns.data() + columns.size(),
                       [&](const auto& column) { return with_sign * column.stencil.top > 0; });
  };
  const double weight = 2 * mode_cosine(0, grid.zdim);
  if (!any_top(sign)) return {mode(weight)};
  if (!any_top(-sign)) return {mode(-weight)};
  return {mode(weight), mode(-weight)};
}

template std::vector<ColumnStencil<double>> lowest_modes(const ExecutionSpace&,
                                                         const ColumnStencil<float>&, int);
template std::vector<ColumnStencil<double>> lowest_modes(const ExecutionSpace&,
                                                         const ColumnStencil<double>&, int);

}  // namespace stencilcg
