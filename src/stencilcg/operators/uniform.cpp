#include "stencilcg/operators/uniform.hpp"

#include <cmath>
#include <limits>

namespace stencilcg {
namespace {

template <class Scalar>
Index columns_unlike(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                     const Stencil<double>& first) {
  const Extents grid = a.extents();
  const auto columns = a.columns();
  Index unlike = 0;
  Kokkos::parallel_reduce(
      "stencilcg::compare_columns", RangePolicy(space, 0, grid.columns()),
      KOKKOS_LAMBDA(Index column, Index & partial) {
        const Index i = column / grid.width;
        const Index j = column % grid.width;
        const Stencil<Scalar> c = columns(i, j).stencil;
        const bool same = (j + 1 == grid.width || c.east == first.east) &&
                          (i + 1 == grid.height || c.south == first.south) &&
                          (grid.zdim == 1 || c.top == first.top);
        partial += same ? 0 : 1;
      },
      unlike);
  return unlike;
}

}  // namespace

template <class Scalar>
std::optional<Stencil<double>> uniform_stencil(const ExecutionSpace& space,
                                               const ColumnStencil<Scalar>& a) {
  if (!a.grid().ranks().alone() || a.fixed().any() || a.centres().min != a.centres().max)
    return std::nullopt;
  const auto corner =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), Kokkos::subview(a.columns(), 0, 0));
  const Stencil<double> c = inner_stencil(corner().stencil, a.extents(), 0, 0);
  if (columns_unlike(space, a, c) > 0) return std::nullopt;
  const double top = a.extents().zdim == 1 ? 0 : c.top;
  return Stencil<double>{c.east, c.east, c.south, c.south, top, top, c.centre};
}

bool is_definite(const Stencil<double>& stencil, const Extents& grid) {
  const auto share = [&](double coupling, Index length) {
    return 2 * std::abs(coupling / stencil.centre) * mode_cosine(0, length);
  };
  const double least_eigenvalue = 1 - share(stencil.south, grid.height) -
                                  share(stencil.east, grid.width) - share(stencil.top, grid.zdim);
  return least_eigenvalue > 8 * std::numeric_limits<double>::epsilon();
}

template std::optional<Stencil<double>> uniform_stencil(const ExecutionSpace&,
                                                        const ColumnStencil<float>&);
template std::optional<Stencil<double>> uniform_stencil(const ExecutionSpace&,
                                                        const ColumnStencil<double>&);

}  // namespace stencilcg
