#include "stencilcg/operators/symmetry.hpp"

#include <limits>
#include <sstream>

namespace stencilcg {
namespace {

/// The pairs that a column is checked for, in this order.
enum Pair { east_west, south_north, top_bottom, pair_count };

template <class Scalar>
KOKKOS_INLINE_FUNCTION bool differ(Scalar a, Scalar b, Scalar tolerance) {
  const Scalar bound = tolerance * (a < 0 ? -a : a);
  return a - b > bound || b - a > bound;
}

/// The least column * pair_count + pair that fails on this rank, or a number past its last
/// column's.
template <class Scalar>
Index first_failure(const ExecutionSpace& space, const Decomposition& decomposition,
                    const CoefficientTable<Scalar>& columns) {
  // Two formulas for one coupling may round differently at each of their steps.
  const Scalar tolerance = std::is_same_v<Scalar, float> ? 1e-6 : 1e-12;
  const Extents grid = decomposition.whole();
  const Patch part = decomposition.part();
  Index first = 0;
  Kokkos::parallel_reduce(
      "stencilcg::find_asymmetry", RangePolicy(space, 0, part.columns()),
      KOKKOS_LAMBDA(Index column, Index & least) {
        const auto [i, j] = part.column(column);
        const Stencil<Scalar> own = columns(i, j).stencil;
        const bool fails[pair_count] = {
            j + 1 < grid.width && differ(own.east, columns(i, j + 1).stencil.west, tolerance),
            i + 1 < grid.height && differ(own.south, columns(i + 1, j).stencil.north, tolerance),
            grid.zdim > 1 && differ(own.top, own.bottom, tolerance)};
        for (int pair = 0; pair < pair_count; ++pair) {
          if (fails[pair] && column * pair_count + pair < least) least = column * pair_count + pair;
        }
      },
      Kokkos::Min<Index>(first));
  return first;
}

}  // namespace

template <class Scalar>
std::optional<std::string> find_asymmetry(const ExecutionSpace& space,
                                          const ColumnStencil<Scalar>& a) {
  const Grid& grid = a.grid();
  const auto around = a.surroundings(space);
  const Index failure = first_failure(space, grid, around.table());
  if (failure / pair_count >= grid.part().columns()) return grid.ranks().first(std::nullopt);

  std::ostringstream text;
  text.precision(std::numeric_limits<Scalar>::digits10 + 1);
  const auto name = [&](const char* slot, double Stencil<double>::*member, Index i, Index j) {
    text << slot << '(' << i << ", " << j << ") = " << around.fetch(space, i, j).*member;
  };
  const auto [i, j] = grid.part().column(failure / pair_count);
  if (failure % pair_count == east_west) {
    name("east", &Stencil<double>::east, i, j);
    name(" differs from west", &Stencil<double>::west, i, j + 1);
  } else if (failure % pair_count == south_north) {
    name("south", &Stencil<double>::south, i, j);
    name(" differs from north", &Stencil<double>::north, i + 1, j);
  } else {
    name("top", &Stencil<double>::top, i, j);
    name(" differs from bottom", &Stencil<double>::bottom, i, j);
  }
  return grid.ranks().first(text.str(), static_cast<double>(i * grid.whole().width + j));
}

template std::optional<std::string> find_asymmetry(const ExecutionSpace&,
                                                   const ColumnStencil<float>&);
template std::optional<std::string> find_asymmetry(const ExecutionSpace&,
                                                   const ColumnStencil<double>&);

}  // namespace stencilcg
