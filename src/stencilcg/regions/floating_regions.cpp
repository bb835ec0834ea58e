#include "stencilcg/regions/floating_regions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "stencilcg/operators/coefficients.hpp"
#include "stencilcg/regions/corner_test.hpp"

namespace stencilcg {
namespace {

using regions::RegionCells;

template <class Scalar>
RegionCells find_floating(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  const ProfilingRegion region("stencilcg::floating_regions");
  const regions::Verdict verdict = regions::corner_test(space, a);
  if (verdict == regions::Verdict::none_float) return RegionCells(a.grid());
  if (verdict == regions::Verdict::all_float_together) return RegionCells::everything(a.grid());
  return {space, a.grid(), regions::find_components(space, a)};
}

/// A cell's value in a field, or 1 without a field, times its volume.
template <class Scalar>
struct Weighted {
  const Scalar* values = nullptr;
  Layout layout{};
  CellWidths::Table widths{};
  bool magnitude = false;

  KOKKOS_FUNCTION double operator()(const Cell& cell) const {
    const double value = values != nullptr ? values[layout.offset(cell)] : 1;
    return (magnitude ? std::fabs(value) : value) * widths.volume(cell);
  }
};

double row_major_place(const Grid& grid, const Cell& cell) {
  return static_cast<double>((cell.i * grid.whole().width + cell.j) * grid.whole().zdim + cell.k);
}

}  // namespace

template <class Scalar>
FloatingRegions<Scalar>::FloatingRegions(const ExecutionSpace& space,
                                         const StencilOperator<Scalar>& a)
    : grid_(a.grid()),
      widths_(a.coefficients().widths()),
      cells_(find_floating(space, a)),
      sizes_(cells_.sums(space, Weighted<Scalar>{})),
      volumes_(widths_.given() ? cells_.sums(space, Weighted<Scalar>{.widths = widths_.table()})
                               : sizes_) {}

template <class Scalar>
Cell FloatingRegions<Scalar>::first_cell() const {
  const double own = sizes_.empty() ? HUGE_VAL : row_major_place(grid_, cells_.first_cell(0));
  return Box::whole(grid_.whole()).cell(static_cast<Index>(grid_.ranks().min(own)));
}

template <class Scalar>
std::vector<Cell> FloatingRegions<Scalar>::one_cell_of_each() const {
  std::vector<Cell> cells(sizes_.size());
  for (std::size_t n = 0; n < cells.size(); ++n) cells[n] = cells_.first_cell(n);
  return cells;
}

template <class Scalar>
bool FloatingRegions<Scalar>::require_balanced(const ExecutionSpace& space,
                                               const Field<Scalar>& b) const {
  if (count() == 0) return true;
  const auto nets = cells_.sums(space, Weighted<Scalar>{b.data(), b.layout()});
  const auto magnitudes = cells_.sums(space, Weighted<Scalar>{b.data(), b.layout(), {}, true});
  std::optional<std::string> complaint;
  double place = 0;
  bool inexact = false;
  for (std::size_t n = 0; n < nets.size() && !complaint; ++n) {
    inexact = inexact || std::abs(nets[n]) > std::numeric_limits<double>::epsilon() * magnitudes[n];
    if (!(std::abs(nets[n]) > balance * magnitudes[n])) continue;
    std::ostringstream text;
    text << "the system is singular, and has no solution: cell " << to_string(cells_.first_cell(n))
         << " lies in a region with a net source of " << nets[n]
         << " that reaches no held face, film, fixed cell or reaction";
    complaint = text.str();
    place = row_major_place(grid_, cells_.first_cell(n));
  }
  if (const auto first = grid_.ranks().first(complaint, place)) throw InputError(*first);
  return !grid_.ranks().any(inexact);
}

template <class Scalar>
bool FloatingRegions<Scalar>::remove_net_sources(const ExecutionSpace& space,
                                                 Field<Scalar>& r) const {
  if (count() == 0) return false;
  auto shifts = cells_.sums(space, Weighted<Scalar>{r.data(), r.layout()});
  const bool any = std::ranges::any_of(shifts, [](double net) { return net != 0; });
  for (std::size_t n = 0; n < shifts.size(); ++n) shifts[n] /= -sizes_[n];
  if (any) cells_.add(space, shifts, r);
  return grid_.ranks().any(any);
}

template <class Scalar>
std::vector<double> FloatingRegions<Scalar>::means(const ExecutionSpace& space,
                                                   const Field<Scalar>& x) const {
  auto means = cells_.sums(space, Weighted<Scalar>{x.data(), x.layout(), widths_.table()});
  for (std::size_t n = 0; n < means.size(); ++n) means[n] /= volumes_[n];
  return means;
}

template <class Scalar>
void FloatingRegions<Scalar>::set_means(const ExecutionSpace& space,
                                        const std::vector<double>& means, Field<Scalar>& x) const {
  auto shifts = this->means(space, x);
  for (std::size_t n = 0; n < shifts.size(); ++n) shifts[n] = means[n] - shifts[n];
  cells_.add(space, shifts, x);
}

template class FloatingRegions<float>;
template class FloatingRegions<double>;

}  // namespace stencilcg
