#include "stencilcg/operators/vertical_modes.hpp"

namespace stencilcg {

template <class Scalar>
std::vector<ColumnStencil<double>> lowest_modes(const ExecutionSpace& space,
                                                const ColumnStencil<Scalar>& a, int sign) {
  const Index zdim = a.extents().zdim;
  const Grid flat = a.grid().with_zdim(1);
  const auto columns = a.coefficients().download();
  const auto signed_copy = [&](const Grid& grid, double vertical, double top_weight) {
    return ColumnStencil<double>(space, grid, [&](Index i, Index j) {
      const auto c = stencil_cast<double>(columns(i, j));
      return Stencil<double>{sign * c.west,
                             sign * c.east,
                             sign * c.south,
                             sign * c.north,
                             sign * vertical * c.bottom,
                             sign * vertical * c.top,
                             sign * (c.centre + top_weight * c.top)};
    });
  };
  const auto mode = [&](double top_weight) { return signed_copy(flat, 0, top_weight); };
  if (a.fixed().any()) {
    Field<double> marks(space, "stencilcg::marks", a.grid());
    a.fixed().mark(space, false, marks);
    return {signed_copy(a.grid(), 1, 0).with_fixed(space, marks)};
  }
  if (zdim == 1) return {mode(0)};

  // The least eigenvalue is concave in the weight, so it belongs to the first mode or the last.
  // Where all tops have one sign, it is the one that lowers every centre.
  const auto any_top = [&](int with_sign) {
    bool found = false;
    for (Index n = 0; n < flat.part().columns() && !found; ++n) {
      const auto [i, j] = flat.part().column(n);
      found = with_sign * columns(i, j).top > 0;
    }
    return flat.ranks().any(found);
  };
  const double weight = 2 * mode_cosine(0, zdim);
  if (!any_top(sign)) return {mode(weight)};
  if (!any_top(-sign)) return {mode(-weight)};
  return {mode(weight), mode(-weight)};
}

template std::vector<ColumnStencil<double>> lowest_modes(const ExecutionSpace&,
                                                         const ColumnStencil<float>&, int);
template std::vector<ColumnStencil<double>> lowest_modes(const ExecutionSpace&,
                                                         const ColumnStencil<double>&, int);

}  // namespace stencilcg
