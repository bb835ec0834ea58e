#include "stencilcg/operators/free_operator.hpp"

#include <algorithm>
#include <cmath>

#include "stencilcg/grid/allocation.hpp"

namespace stencilcg {

enum class Freedom : std::uint8_t { free, partly_fixed, fixed };

namespace {

void classify(const ExecutionSpace& space, const Layout& layout, FixedMask mask, Freedom* kinds) {
  const Index zdim = layout.extents.zdim;
  Kokkos::parallel_for(
      "stencilcg::fixed::classify", RangePolicy(space, 0, layout.size() / layout.column_stride),
      KOKKOS_LAMBDA(Index column) {
        Index fixed = 0;
        for (Index k = 0; k < zdim; ++k)
          fixed += mask.holds(column * layout.column_stride + k) ? 1 : 0;
        kinds[column] = fixed == 0     ? Freedom::free
                        : fixed < zdim ? Freedom::partly_fixed
                                       : Freedom::fixed;
      });
}

/// On the host, for each column of a field's storage, and so for the ghosts too.
template <class Scalar>
auto freedom_of_columns(const ExecutionSpace& space, const ColumnStencil<Scalar>& a) {
  const auto kinds = allocate<Kokkos::View<Freedom**, Kokkos::LayoutRight, MemorySpace>>(
      "stencilcg::fixed::columns", a.extents().height + 2, a.extents().width + 2);
  classify(space, Layout::of<Scalar>(a.extents()), a.fixed().mask(), kinds.data());
  fence(space, "stencilcg::fixed::classify");
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), kinds);
}

}  // namespace

template <class Scalar>
FreeOperator<Scalar> free_operator(const ExecutionSpace& space, const ColumnStencil<Scalar>& a) {
  if (!a.fixed().any()) return {a, false};
  const Communicator& ranks = a.grid().ranks();
  const Patch part = a.grid().part();
  const auto kinds = freedom_of_columns(space, a);
  const auto has = [&](Freedom kind) {
    return ranks.any(std::count(kinds.data(), kinds.data() + kinds.size(), kind) > 0);
  };
  if (!has(Freedom::fixed)) return {a, true};

  const auto is_fixed = [&](Index i, Index j) {
    return kinds(i - part.i.begin + 1, j - part.j.begin + 1) == Freedom::fixed;
  };
  const auto columns = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a.columns());
  double greatest = -HUGE_VAL;
  for (Index n = 0; n < part.columns(); ++n) {
    const auto [i, j] = part.column(n);
    if (!is_fixed(i, j)) greatest = std::max<double>(greatest, columns.data()[n].stencil.centre);
  }
  greatest = ranks.max(greatest);
  // Dividing by a power of two is exact, so a smoother that knows no mask leaves exact zeros there.
  const double centre =
      std::isnormal(greatest) ? std::copysign(std::ldexp(1.0, std::ilogb(greatest)), greatest) : 1;

  const ColumnStencil<Scalar> cut(space, a.grid(), [&](Index i, Index j) {
    if (is_fixed(i, j)) return Stencil<double>{0, 0, 0, 0, 0, 0, centre};
    auto c = stencil_cast<double>(columns(i - part.i.begin, j - part.j.begin).stencil);
    if (is_fixed(i, j - 1)) c.west = 0;
    if (is_fixed(i, j + 1)) c.east = 0;
    if (is_fixed(i + 1, j)) c.south = 0;
    if (is_fixed(i - 1, j)) c.north = 0;
    return c;
  });
  return {cut.with_fixed(a.fixed()), has(Freedom::partly_fixed)};
}

template FreeOperator<float> free_operator(const ExecutionSpace&, const ColumnStencil<float>&);
template FreeOperator<double> free_operator(const ExecutionSpace&, const ColumnStencil<double>&);

}  // namespace stencilcg
