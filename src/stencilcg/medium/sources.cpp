#include "stencilcg/medium/sources.hpp"

#include "stencilcg/medium/solution.hpp"

namespace stencilcg::media {
namespace {

/// Zero if the terms cancel to rounding, which in a sealed region would pass for a net source.
template <class Scalar>
STENCILCG_INLINE double net_of(double a, double b) {
  constexpr double rounding = 2 * std::numeric_limits<Scalar>::epsilon();
  return std::fabs(a + b) < rounding * std::fabs(a) ? 0 : a + b;
}

template <class Scalar>
InAndOut store_cell_sources(const ExecutionSpace& space, const Body<Scalar>& body,
                            const ValueReader& source, const ValueReader& inflow,
                            Field<Scalar>& field) {
  Scalar* const b = field.data();
  const CellSet not_free = body.not_free();
  const auto widths = body.geometry().widths().table();
  return reduce_segments<InAndOut>(
      space, "stencilcg::medium::sources", Box::whole(field.extents()),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip density(i, j, k);
        Strip strip(i, j, k);
        source.read(density);
        inflow.read(strip);
        const double area = area_of(widths, 2, strip.first);
        for (int n = 0; n < strip.size(); ++n) {
          strip[n] =
              net_of<Scalar>(strip[n], density[n] * area * width_of(widths, 2, strip.cell(n)));
        }
        not_free.overwrite(strip, 0);
        Scalar* const out = b + not_free.layout.offset(strip.first);
        for (int n = 0; n < strip.size(); ++n) out[n] = static_cast<Scalar>(strip[n]);
        return InAndOut::of(out, strip.size());
      });
}

/// Returns the range of the values that have an effect. That is infinite if one is not finite, or
/// if a sum overflows.
template <class Scalar>
Range add_face_sources(const ExecutionSpace& space, const Body<Scalar>& body, int face,
                       const ValueReader& value_of, const Scalar* x, Field<Scalar>& field) {
  Scalar* const b = field.data();
  const FaceLinks links = body.face(face);
  const CellSet out = body.out();
  const CellSet not_free = body.not_free();
  return reduce_cells<Range>(
      space, "stencilcg::medium::face_sources", links.cells, KOKKOS_LAMBDA(const Cell& cell) {
        if (out(cell)) return Range{};
        const double value = value_of(cell);
        const Index n = out.layout.offset(cell);
        const auto sum = static_cast<Scalar>(
            net_of<Scalar>(b[n], links.inflow(cell, value, x != nullptr ? x[n] : 0)));
        if (!std::isfinite(sum)) return Range{-HUGE_VAL, HUGE_VAL};
        if (not_free(cell) || (conducts(links.kind) && links.conductance(cell) == 0))
          return Range{};
        b[n] = sum;
        return Range{value, value};
      });
}

std::string key_of_value(int face, FaceKind kind) {
  const char* const part = kind == FaceKind::flux   ? ".flux"
                           : kind == FaceKind::film ? ".ambient"
                                                    : "";
  return std::string("boundary.") + face_names.at(face) + part;
}

}  // namespace

Sources::Sources(const Grid& grid, const Medium& medium) {
  grid.ranks().agree([&] {
    source_ = {grid, "source", medium.source};
    inflow_ = {grid, "inflow", medium.inflow};
    for (int n = 0; n < face_count; ++n) {
      const Face& face = medium.boundary[n];
      if (has_value(face.kind)) face_values_[n] = {grid, key_of_value(n, face.kind), face.value, n};
    }
  });
}

template <class Scalar>
Supply Sources::assemble(const ExecutionSpace& space, const Body<Scalar>& body,
                         const Field<Scalar>* x, Field<Scalar>& b) const {
  const Grid& grid = body.grid();
  const auto overflow = [](const std::string& cause) {
    return InputError(cause + " gives flows that are too large for " + precision_name<Scalar>);
  };
  Supply supply;
  if (source_.number() == 0 && inflow_.number() == 0) {
    b.set_zero(space);
  } else {
    supply.cells = store_cell_sources(space, body, source_.reader(), inflow_.reader(), b);
  }
  supply.cells = over_ranks(grid.ranks(), supply.cells);
  if (!std::isfinite(supply.cells.magnitudes)) {
    source_.require(space, grid, finite, body.not_free());
    inflow_.require(space, grid, finite, body.not_free());
    throw overflow("source or inflow");
  }
  for (int n = 0; n < face_count; ++n) {
    if (!has_value(body.kind(n))) continue;
    const Scalar* const inside = x != nullptr ? x->data() : nullptr;
    supply.values[n] = over_ranks(
        grid.ranks(), add_face_sources(space, body, n, face_values_[n].reader(), inside, b));
    if (supply.values[n].max < HUGE_VAL) continue;
    face_values_[n].require(space, grid, finite, body.out());
    if (x != nullptr) require_finite(space, "x0", *x);
    throw overflow(key_of_value(n, body.kind(n)));
  }
  return supply;
}

template Supply Sources::assemble(const ExecutionSpace&, const Body<float>&, const Field<float>*,
                                  Field<float>&) const;
template Supply Sources::assemble(const ExecutionSpace&, const Body<double>&, const Field<double>*,
                                  Field<double>&) const;

}  // namespace stencilcg::media
