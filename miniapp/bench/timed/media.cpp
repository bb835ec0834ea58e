#include "miniapp/bench/timed/media.hpp"

#include <algorithm>
#include <cmath>

#include "miniapp/bench/timed/solvers.hpp"
#include "stencilcg/grid/box.hpp"
#include "stencilcg/grid/noise.hpp"
#include "stencilcg/runtime/allocation.hpp"

namespace stencilcg::miniapp {
namespace {

/// `function` of each of this rank's cells, which it gets by their indices in the whole grid.
template <class Value, class Function>
CellValues tabulate(const ExecutionSpace& space, const Grid& grid, const Function& function) {
  using View = Kokkos::View<Value***, Kokkos::LayoutRight, MemorySpace>;
  const Extents own = grid.local();
  const auto values = allocate<View>("stencilcg::bench::medium", own.height, own.width, own.zdim);
  const Patch part = grid.part();
  for_each_cell(
      space, "stencilcg::bench::tabulate", Box::whole(own), KOKKOS_LAMBDA(const Cell& at) {
        values(at.i, at.j, at.k) = function(Cell{at.i + part.i.begin, at.j + part.j.begin, at.k});
      });
  return values;
}

/// Noise under a Gaussian filter with a deviation of two cells: nearly standard normal in each
/// cell. The noise lies on a lattice of every third cell, which spares most of the filter's terms.
KOKKOS_INLINE_FUNCTION double smooth_noise(const Cell& cell) {
  constexpr int pitch = 3;
  constexpr int reach = 4;
  constexpr double deviation = 2;
  constexpr Index lattice_size = Index{1} << 20;
  const Index place[3] = {cell.i, cell.j, cell.k};
  double weights[3][reach];
  double variance = 1.0 / 3;  // of noise()
  for (int axis = 0; axis < 3; ++axis) {
    double squares = 0;
    for (int n = 0; n < reach; ++n) {
      const auto distance = static_cast<double>(place[axis] % pitch - (n - 1) * pitch);
      weights[axis][n] = std::exp(-distance * distance / (2 * deviation * deviation));
      squares += weights[axis][n] * weights[axis][n];
    }
    variance *= squares;
  }
  double sum = 0;
  for (int a = 0; a < reach; ++a) {
    for (int b = 0; b < reach; ++b) {
      const Index column = (cell.i / pitch + a) * lattice_size + cell.j / pitch + b;
      for (int c = 0; c < reach; ++c) {
        sum += weights[0][a] * weights[1][b] * weights[2][c] *
               noise(column * lattice_size + cell.k / pitch + c);
      }
    }
  }
  return sum / std::sqrt(variance);
}

struct LogNormal {
  KOKKOS_FUNCTION double operator()(const Cell& cell) const {
    return std::pow(10.0, smooth_noise(cell));
  }
};

struct IsPore {
  KOKKOS_FUNCTION bool operator()(const Cell& cell) const {
    constexpr double lower_quartile = -0.6745;
    return smooth_noise(cell) < lower_quartile;
  }
};

struct CellNoise {
  Extents grid;

  KOKKOS_FUNCTION double operator()(const Cell& cell) const {
    return noise((cell.i * grid.width + cell.j) * grid.zdim + cell.k);
  }
};

/// One over the density, of water or of 60 bubbles of air. The grid spans a cube from -1 to 1.
struct Bubbles {
  Extents grid;

  KOKKOS_FUNCTION double operator()(const Cell& cell) const {
    constexpr Index count = 60;
    const double place[3] = {scaled(cell.i, grid.height), scaled(cell.j, grid.width),
                             scaled(cell.k, grid.zdim)};
    for (Index bubble = 0; bubble < count; ++bubble) {
      const double radius = 0.1 + 0.06 * noise(4 * bubble + 3);
      double squares = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double distance = place[axis] - noise(4 * bubble + axis);
        squares += distance * distance;
      }
      if (squares < radius * radius) return 1000;
    }
    return 1;
  }

  KOKKOS_FUNCTION static double scaled(Index cell, Index cells) {
    return static_cast<double>(2 * cell + 1) / static_cast<double>(cells) - 1;
  }
};

/// A package 20 mm square, in SI units. Its layers are cut into 48 slices, from the bottom up.
struct Chip {
  enum Layer : std::uint8_t { board, bumps, wiring, die, paste, lid };

  static constexpr Index slices = 48;
  static constexpr Index transistor_slice = 19;

  Extents grid;

  [[nodiscard]] KOKKOS_FUNCTION Layer layer(Index k) const {
    const Index ends[] = {8, 14, 20, 32, 36, slices};
    int number = 0;
    while (k * slices / grid.zdim >= ends[number]) ++number;
    return static_cast<Layer>(number);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool under_die(Index i, Index j) const {
    return 4 * i > grid.height && 4 * i < 3 * grid.height && 6 * j > grid.width &&
           6 * j < 5 * grid.width;
  }

  /// A column's power, in which a third of the die's blocks have five times that of the others.
  [[nodiscard]] KOKKOS_FUNCTION double activity(Index i, Index j) const {
    if (!under_die(i, j)) return 0;
    return (i * 8 / grid.height + j * 6 / grid.width) % 3 == 0 ? 5 : 1;
  }

  /// The conductivity.
  KOKKOS_FUNCTION double operator()(const Cell& at) const {
    const Layer here = layer(at.k);
    if (here == board) return at.i % 16 < 2 && at.j % 16 < 2 ? 390 : 0.3;  // with copper vias
    if (here == lid) return 390;
    if (!under_die(at.i, at.j)) return 0.8;                             // mould
    if (here == bumps) return at.i % 4 < 2 && at.j % 4 < 2 ? 50 : 0.5;  // in underfill
    return here == wiring ? 2 : here == die ? 130 : 4;
  }
};

struct ChipPower {
  Chip chip;
  double watts_per_activity;

  KOKKOS_FUNCTION double operator()(const Cell& at) const {
    const bool heated = at.k == Chip::transistor_slice * chip.grid.zdim / Chip::slices;
    return heated ? watts_per_activity * chip.activity(at.i, at.j) : 0;
  }
};

Medium chip_medium(const ExecutionSpace& space, const Grid& grid) {
  constexpr double side = 0.02;
  constexpr double watts = 100;
  constexpr std::array layer_thickness{800e-6, 60e-6, 5e-6, 300e-6, 25e-6, 1500e-6};
  const auto [height, width, zdim] = grid.whole();
  const Chip chip{grid.whole()};

  std::array<double, layer_thickness.size()> cells_in_layer{};
  for (Index k = 0; k < zdim; ++k) ++cells_in_layer.at(chip.layer(k));
  std::vector<double> thickness(zdim);
  for (Index k = 0; k < zdim; ++k) {
    thickness[k] = layer_thickness.at(chip.layer(k)) / cells_in_layer.at(chip.layer(k));
  }
  double activity = 0;
  for (Index n = 0; n < height * width; ++n) activity += chip.activity(n / width, n % width);

  return {
      .spacing = {side / static_cast<double>(height), side / static_cast<double>(width), thickness},
      .conductivity = tabulate<double>(space, grid, chip),
      .inflow = tabulate<double>(space, grid, ChipPower{chip, watts / std::max(activity, 1.0)}),
      .boundary = {.bottom = Face::film(10.0, 0.0), .top = Face::film(5000.0, 0.0)}};
}

}  // namespace

std::vector<std::string> medium_names() { return {"bubbles", "lognormal", "chip", "porous"}; }

BenchmarkOutline benchmark_outline(std::string_view name) {
  if (name == "porous") return {1, 0.25};
  return {name == "lognormal" ? 8.0 : 16.0, 1};
}

Medium benchmark_medium(const ExecutionSpace& space, std::string_view name, const Grid& grid) {
  if (name == "chip") return chip_medium(space, grid);
  if (name == "bubbles") {
    return {.conductivity = tabulate<double>(space, grid, Bubbles{grid.whole()}),
            .source = tabulate<double>(space, grid, CellNoise{grid.whole()}),
            .boundary = {.top = Face::held(0.0)}};
  }
  return {.conductivity = name == "porous" ? tabulate<std::uint8_t>(space, grid, IsPore{})
                                           : tabulate<double>(space, grid, LogNormal{}),
          .boundary = {.south = Face::held(0.0), .north = Face::held(1.0)}};
}

}  // namespace stencilcg::miniapp
