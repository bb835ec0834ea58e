#include "stencilcg/medium/layer_factors.hpp"

#include <algorithm>

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/grid/findings.hpp"
#include "stencilcg/runtime/tables.hpp"

namespace stencilcg::media {
namespace {

STENCILCG_INLINE bool nearly(double value, double other) {
  return std::fabs(value - other) <= 16 * std::numeric_limits<double>::epsilon() * value;
}

/// The values of a column of the whole grid, on all ranks.
std::vector<double> column_of(const ExecutionSpace& space, const Grid& grid,
                              const ValueReader& reader, const Cell& column) {
  const Box own = own_cell(grid, column);
  const bool here = own.cells() > 0;
  const auto table = allocate<Table<double>>("stencilcg::medium::column", grid.whole().zdim);
  Kokkos::parallel_for(
      "stencilcg::medium::column", RangePolicy(space, 0, table.size()), KOKKOS_LAMBDA(Index k) {
        table(k) = here ? reader({own.i.begin, own.j.begin, k}) : 0;
      });
  std::vector<double> values = download(space, table);
  grid.ranks().reduce(Reduction::sum, values);
  return values;
}

/// From the middle column, or else from the first that conducts.
std::vector<double> guess_factors(const ExecutionSpace& space, const Grid& grid,
                                  const ValueReader& reader) {
  auto factors =
      column_of(space, grid, reader, {grid.whole().height / 2, grid.whole().width / 2, 0});
  if (factors.front() == 0) {
    const auto other = find_cell(
        space, "stencilcg::medium::find_column", grid,
        KOKKOS_LAMBDA(const Cell& cell) { return reader(cell) != 0; }, 1);
    if (other) factors = column_of(space, grid, reader, *other);
  }
  for (const double lowest = factors.front(); double& factor : factors) factor /= lowest;
  return factors;
}

bool factors_hold(const ExecutionSpace& space, const Grid& grid, const ValueReader& reader,
                  const std::vector<double>& factors, const Rule& rule) {
  const auto table = upload(space, factors);
  const auto differs = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    Strip strip(i, j, k);
    reader.read(strip);
    const double lowest = reader({i, j, 0});
    const double* const own = table.data() + k.begin;
    Findings found;
    for (int n = 0; n < strip.size(); ++n) {
      found.bits |= static_cast<unsigned>(!nearly(strip[n], lowest * own[n])) |
                    static_cast<unsigned>(!rule.allows(strip[n]));
    }
    return found;
  };
  const auto hold_in = [&](const Box& cells) {
    const auto found =
        reduce_segments<Findings>(space, "stencilcg::medium::factors", cells, differs);
    return !grid.ranks().any(found.bits != 0);
  };
  const Box all = Box::whole(grid.local());
  // Most values that do not factor show that in any row, and some have only one.
  return hold_in(middle_row(all)) && hold_in(reader.strides[0] == 0 ? Box{} : all);
}

std::optional<std::vector<double>> factors_of(const ExecutionSpace& space, const Grid& grid,
                                              const Input& input, const Rule& rule) {
  if (!grid.ranks().any(input.varies_along_k(space))) {
    return std::vector<double>(grid.whole().zdim, 1);
  }
  const std::vector<double> factors = guess_factors(space, grid, input.reader());
  const bool usable = std::ranges::all_of(
      factors, [&](double factor) { return factor > 0 && rule.allows(factor); });
  if (!usable || !factors_hold(space, grid, input.reader(), factors, rule)) return std::nullopt;
  return factors;
}

}  // namespace

template <class Scalar>
std::optional<LayerFactors> find_layer_factors(const ExecutionSpace& space, const Grid& grid,
                                               const Conductivity& conductivity) {
  const double greatest = std::same_as<Scalar, float> ? 1e9 : 1e50;
  std::vector<std::vector<double>> by_axis;
  for (const Input& input : conductivity.inputs()) {
    auto factors = factors_of(space, grid, input, {1 / greatest, greatest, "", true});
    if (!factors) return std::nullopt;
    by_axis.push_back(std::move(*factors));
  }
  if (!conductivity.isotropic() && !std::ranges::equal(by_axis[0], by_axis[1], nearly)) {
    return std::nullopt;
  }
  return LayerFactors{by_axis.front(), by_axis.back()};
}

template std::optional<LayerFactors> find_layer_factors<float>(const ExecutionSpace&, const Grid&,
                                                               const Conductivity&);
template std::optional<LayerFactors> find_layer_factors<double>(const ExecutionSpace&, const Grid&,
                                                                const Conductivity&);

}  // namespace stencilcg::media
