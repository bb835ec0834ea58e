#include "stencilcg/medium/conductivity.hpp"

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/grid/findings.hpp"

namespace stencilcg::media {
namespace {

/// Those whose inverse is a normal Scalar.
template <class Scalar>
constexpr Rule invertible =
    std::same_as<Scalar, float> ? Rule{1e-37, 1e37, "0 or from 1e-37 to 1e37 in f32", true}
                                : Rule{1e-307, 1e307, "0 or from 1e-307 to 1e307", true};

constexpr unsigned some_unusable = 1;
constexpr unsigned some_insulating = 2;

template <class Scalar>
Findings store_inverse(const ExecutionSpace& space, const ValueReader& reader, const Box& cells,
                       Field<Scalar>& field) {
  Scalar* const values = field.data();
  const Layout layout = field.layout();
  const Rule rule = invertible<Scalar>;
  const auto invert = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    Strip strip(i, j, k);
    reader.read(strip);
    Scalar* const out = values + layout.offset(strip.first);
    const Rule usable = rule;
    unsigned found = 0;
    for (int n = 0; n < strip.size(); ++n) {
      out[n] = static_cast<Scalar>(1 / std::fabs(strip[n]));
      found |=
          (usable.allows(strip[n]) ? 0 : some_unusable) | (strip[n] == 0 ? some_insulating : 0);
    }
    return Findings{found};
  };
  return over_ranks(field.grid().ranks(),
                    reduce_segments<Findings>(space, "stencilcg::medium::invert", cells, invert));
}

/// Clears the marks of the cells that conduct, having set all `first`. Returns whether any does.
template <class Scalar>
bool unmark_conducting(const ExecutionSpace& space, const ValueReader& reader, bool first,
                       Field<Scalar>& field) {
  Scalar* const marks = field.data();
  const Layout layout = field.layout();
  const auto unmark = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    Strip strip(i, j, k);
    reader.read(strip);
    Scalar* const out = marks + layout.offset(strip.first);
    unsigned found = 0;
    for (int n = 0; n < strip.size(); ++n) {
      const Scalar mark = first ? 1 : out[n];
      out[n] = strip[n] == 0 ? mark : 0;
      found |= strip[n] == 0 ? 0 : 1;
    }
    return Findings{found};
  };
  const Box cells = Box::whole(field.extents());
  return reduce_segments<Findings>(space, "stencilcg::medium::out", cells, unmark).bits != 0;
}

double count_conducting(const ExecutionSpace& space, const Box& cells, const ValueReader& reader) {
  return reduce_segments<Totals<1>>(
      space, "stencilcg::medium::count", cells, KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip strip(i, j, k);
        reader.read(strip);
        int count = 0;
        for (int n = 0; n < strip.size(); ++n) count += strip[n] != 0 ? 1 : 0;
        return Totals<1>{{static_cast<double>(count)}};
      })[0];
}

/// The value of a Kokkos reduction.
struct Filling {
  Range conductivity;
  double volume = 0;

  // A template, because Kokkos before 3.7 joins volatile values.
  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, Filling> STENCILCG_INLINE friend void operator+=(
      Self& self, const Other& other) {
    self.conductivity += other.conductivity;
    self.volume = self.volume + other.volume;
  }
};

Filling filling_of(const ExecutionSpace& space, const Box& cells, const ValueReader& reader,
                   const CellWidths::Table& widths, const CellSet& out) {
  return reduce_segments<Filling>(
      space, "stencilcg::medium::filling", cells, KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip strip(i, j, k);
        reader.read(strip);
        Filling filling;
        out.for_each_other(i, j, k, [&](const Cell& cell) {
          const double value = strip[static_cast<int>(cell.k - k.begin)];
          filling += Filling{{value, value}, widths.volume(cell)};
        });
        return filling;
      });
}

}  // namespace

Conductivity::Conductivity(const Grid& grid, const PerAxis<CellValues>& given) {
  if (given.isotropic()) {
    inputs_.emplace_back(grid, "conductivity", given[0]);
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    inputs_.emplace_back(grid, std::string("conductivity along ") + axis_names.at(axis),
                         given[axis]);
  }
}

template <class Scalar>
bool Conductivity::invert(const ExecutionSpace& space, int axis, const Box& cells,
                          Field<Scalar>& resistivity) const {
  const Findings found = store_inverse(space, along(axis).reader(), cells, resistivity);
  if (found.any(some_unusable)) {
    along(axis).require(space, resistivity.grid(), not_negative);
    along(axis).require(space, resistivity.grid(), invertible<Scalar>);
  }
  resistivity.exchange_halo(space);
  return found.any(some_insulating);
}

template <class Scalar>
FixedCells Conductivity::cells_out(const ExecutionSpace& space, Field<Scalar>& scratch) const {
  bool conducts = false;
  for (const Input& input : inputs_) {
    conducts =
        unmark_conducting(space, input.reader(), &input == inputs_.data(), scratch) || conducts;
  }
  if (!scratch.grid().ranks().any(conducts)) throw InputError("conductivity is 0 in every cell");
  return FixedCells(space, scratch, scratch.layout()).without_links();
}

std::optional<OneMaterial> Conductivity::one_material(const ExecutionSpace& space, const Grid& grid,
                                                      const Geometry& geometry,
                                                      const CellSet& out) const {
  OneMaterial material{{}, geometry.volume()};
  const Box all = Box::whole(grid.local());
  const bool any_out = out.mask.words != nullptr;
  // Most media of several materials show that in any row.
  for (const Box& cells : {middle_row(all), all}) {
    for (int axis = 0; axis < std::ssize(inputs_); ++axis) {
      const std::optional<double> number = along(axis).number();
      const Filling own = number && !any_out ? Filling{{*number, *number}}
                                             : filling_of(space, cells, along(axis).reader(),
                                                          geometry.widths().table(), out);
      const Range range = over_ranks(grid.ranks(), own.conductivity);
      if (range.min < range.max) return std::nullopt;
      std::fill(material.conductivity.begin() + axis, material.conductivity.end(), range.min);
      if (any_out) material.volume = grid.ranks().sum(own.volume);
    }
  }
  return material;
}

double conducting_share(const ExecutionSpace& space, const Grid& grid, const Medium& medium) {
  // Then the multigrid keeps all cells.
  if (medium.boundary.top.kind == FaceKind::periodic) return 1;
  std::optional<Conductivity> conductivity;
  grid.ranks().agree([&] { conductivity.emplace(grid, medium.conductivity); });
  double count = 0;
  for (const Input& input : conductivity.value().inputs()) {
    count += count_conducting(space, Box::whole(grid.local()), input.reader());
  }
  return std::min(1.0, grid.ranks().sum(count) / static_cast<double>(grid.whole().cells()));
}

template bool Conductivity::invert(const ExecutionSpace&, int, const Box&, Field<float>&) const;
template bool Conductivity::invert(const ExecutionSpace&, int, const Box&, Field<double>&) const;
template FixedCells Conductivity::cells_out(const ExecutionSpace&, Field<float>&) const;
template FixedCells Conductivity::cells_out(const ExecutionSpace&, Field<double>&) const;

}  // namespace stencilcg::media
