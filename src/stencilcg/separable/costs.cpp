#include "stencilcg/separable/costs.hpp"

#include <algorithm>
#include <limits>

#include "stencilcg/operators/coefficients.hpp"
#include "stencilcg/separable/line_solver/separable_planes.hpp"
#include "stencilcg/separable/transforms/column_transform.hpp"

namespace stencilcg::separable {
namespace {

/// For each cell, there and back, with the set-up.
double column_cost(const Extents& grid, const Pencil& layers) {
  const TransformChoice choice(grid);
  if (layers.is_dirichlet()) return choice.cost();
  if (!choice.dense()) return HUGE_VAL;
  return choice.cost() * (layers.mirrored() ? 1 : 2) +
         Eigenbasis::cost(layers) / static_cast<double>(grid.cells());
}

template <class Scalar>
double cost_across(const Extents& grid, const KroneckerSum& sum) {
  return std::min(SeparablePlanes<Scalar>::transform_cost(sum.axes[0], grid),
                  SeparablePlanes<Scalar>::transform_cost(sum.axes[1], grid));
}

/// That of any solve, before its transforms.
double base_cost(const Extents& grid) {
  return 80 * launch_cost + 10 * static_cast<double>(grid.cells());
}

/// Given the costs for each cell of the two transforms, and the length of the lines.
template <class Scalar>
double direct_cost(const Grid& grid, double along_k, double across, Index line_length) {
  const Extents& whole = grid.whole();
  const int ranks = grid.ranks().size();
  // Ranks exchange whole planes, which is too slow between GPUs.
  if (ranks > 1 && (on_gpu || whole.zdim == 1)) return HUGE_VAL;
  const auto groups = static_cast<double>(Modes::of<Scalar>(whole.zdim).groups());
  // A GPU's thread takes a long time over each step of its line.
  const double elimination = on_gpu ? static_cast<double>(line_length) * launch_cost / 25 : 0;
  const double planes = ranks > 1 ? (3 + across) * std::max(1.0, ranks / groups) : across;
  return base_cost(whole) + elimination + static_cast<double>(whole.cells()) * (along_k + planes);
}

template <class Scalar>
double upright_cost(const Grid& grid, const KroneckerSum& sum) {
  const Extents& whole = grid.whole();
  const auto& [along_i, along_j, along_k] = sum.axes;
  const bool by_i = SeparablePlanes<Scalar>::lines_along_i(along_i, along_j, whole);
  return direct_cost<Scalar>(grid, column_cost(whole, along_k), cost_across<Scalar>(whole, sum),
                             by_i ? whole.height : whole.width);
}

/// With a copy each way. Nothing is gained unless the transform along k is the harder one.
template <class Scalar>
double turned_cost(const Grid& grid, const KroneckerSum& sum) {
  if (!grid.ranks().alone() || sum.axes[2].is_dirichlet()) return HUGE_VAL;
  return upright_cost<Scalar>(turned(grid.whole()), sum.turned()) +
         4 * static_cast<double>(grid.whole().cells());
}

}  // namespace

template <class Scalar>
bool survives_rounded_diagonals(const StencilOperator<Scalar>& a) {
  const CentreRange& centres = a.coefficients().centres();
  const auto side = static_cast<double>(std::max(a.grid().whole().height, a.grid().whole().width));
  return std::numeric_limits<Scalar>::epsilon() * side * side * (centres.max / centres.min) < 0.1;
}

template <class Scalar>
bool fourier_takes(const Extents& grid, const KroneckerSum& sum) {
  return std::isfinite(column_cost(grid, sum.axes[2]) + cost_across<Scalar>(grid, sum));
}

template <class Scalar>
bool fourier_applies(const StencilOperator<Scalar>& a, const Structure& structure) {
  return structure.sum && (fourier_takes<Scalar>(a.grid().whole(), *structure.sum) ||
                           fourier_turns<Scalar>(a.grid(), *structure.sum));
}

template <class Scalar>
bool modal_applies(const StencilOperator<Scalar>& a, const Structure& structure) {
  if (a.coefficients().by_column()) return true;
  const Grid& grid = a.grid();
  return structure.layers && !grid.periodic()[0] && !grid.periodic()[1] &&
         std::isfinite(column_cost(grid.whole(), *structure.layers));
}

template <class Scalar>
bool fourier_turns(const Grid& grid, const KroneckerSum& sum) {
  return turned_cost<Scalar>(grid, sum) < upright_cost<Scalar>(grid, sum);
}

template <class Scalar>
double fourier_cost(const StencilOperator<Scalar>& a, const Structure& structure) {
  if (!structure.sum) return HUGE_VAL;
  return std::min(upright_cost<Scalar>(a.grid(), *structure.sum),
                  turned_cost<Scalar>(a.grid(), *structure.sum));
}

template <class Scalar>
double modal_cost(const StencilOperator<Scalar>& a, const Structure& structure, double digits) {
  if (!modal_applies(a, structure) || (structure.layers && !survives_rounded_diagonals(a))) {
    return HUGE_VAL;
  }
  const Extents& grid = a.grid().whole();
  const double transform =
      structure.layers ? column_cost(grid, *structure.layers) : TransformChoice(grid).cost();
  // The weakest modes take most of the time. A medium's are weaker, as its ends are seldom held.
  const auto zdim = static_cast<double>(grid.zdim);
  const double iterating = digits * (structure.layers ? 1.5 + 80 / zdim : 1 + 10 / zdim);
  return 350 * launch_cost + static_cast<double>(grid.cells()) * (8 + transform + iterating);
}

template <class Scalar>
double least_transform_cost(const StencilOperator<Scalar>& a) {
  const Extents& grid = a.grid().whole();
  if (!a.coefficients().by_column()) return base_cost(grid);
  const auto [shorter, longer] = std::minmax(grid.height, grid.width);
  return direct_cost<Scalar>(
      a.grid(), TransformChoice(grid).cost(),
      SeparablePlanes<Scalar>::transform_cost(Pencil::dirichlet(shorter, 1), grid), longer);
}

template bool survives_rounded_diagonals(const StencilOperator<float>&);
template bool survives_rounded_diagonals(const StencilOperator<double>&);
template double least_transform_cost(const StencilOperator<float>&);
template double least_transform_cost(const StencilOperator<double>&);
template bool fourier_takes<float>(const Extents&, const KroneckerSum&);
template bool fourier_takes<double>(const Extents&, const KroneckerSum&);
template bool fourier_turns<float>(const Grid&, const KroneckerSum&);
template bool fourier_turns<double>(const Grid&, const KroneckerSum&);
template bool fourier_applies(const StencilOperator<float>&, const Structure&);
template bool fourier_applies(const StencilOperator<double>&, const Structure&);
template bool modal_applies(const StencilOperator<float>&, const Structure&);
template bool modal_applies(const StencilOperator<double>&, const Structure&);
template double fourier_cost(const StencilOperator<float>&, const Structure&);
template double fourier_cost(const StencilOperator<double>&, const Structure&);
template double modal_cost(const StencilOperator<float>&, const Structure&, double);
template double modal_cost(const StencilOperator<double>&, const Structure&, double);

}  // namespace stencilcg::separable
