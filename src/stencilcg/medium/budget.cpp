#include "stencilcg/medium/budget.hpp"

#include "stencilcg/operators/cell_rows.hpp"

namespace stencilcg::media {
namespace {

/// A field, plus another unless that is null.
template <class Scalar>
struct SumOfFields {
  const Scalar* first;
  const Scalar* second;
  Layout layout;

  [[nodiscard]] STENCILCG_INLINE double first_at(const Cell& cell) const {
    return first[layout.offset(cell)];
  }
  [[nodiscard]] STENCILCG_INLINE double second_at(const Cell& cell) const {
    return second != nullptr ? second[layout.offset(cell)] : 0;
  }
  STENCILCG_INLINE double operator()(const Cell& cell) const {
    return first_at(cell) + second_at(cell);
  }
  /// Part by part, as their sum could round the second away.
  [[nodiscard]] STENCILCG_INLINE double difference(const Cell& cell, const Cell& other) const {
    return (first_at(cell) - first_at(other)) + (second_at(cell) - second_at(other));
  }
  /// The part that was solved for.
  [[nodiscard]] STENCILCG_INLINE double last(const Cell& cell) const {
    return (second != nullptr ? second : first)[layout.offset(cell)];
  }
};

template <class Scalar>
InAndOut through_face(const ExecutionSpace& space, const Body<Scalar>& body, int face,
                      const ValueReader& value, const SumOfFields<Scalar>& u) {
  const FaceLinks links = body.face(face);
  const CellSet not_free = body.not_free();
  return reduce_cells<InAndOut>(
      space, "stencilcg::medium::face_flow", links.cells, KOKKOS_LAMBDA(const Cell& cell) {
        if (not_free(cell)) return InAndOut{};
        const double link = conducts(links.kind) ? links.conductance(cell) : 0;
        const double inflow =
            links.inflow(cell, value(cell), u.first_at(cell)) - link * u.second_at(cell);
        return InAndOut::through(link, inflow, u.last(cell));
      });
}

template <class Scalar>
InAndOut across_period(const ExecutionSpace& space, const Body<Scalar>& body, int face,
                       const SumOfFields<Scalar>& u) {
  const CellRows<Scalar> rows(body.system());
  const CellSet not_free = body.not_free();
  return reduce_cells<InAndOut>(
      space, "stencilcg::medium::periodic_flow", face_cells(body.grid(), face),
      KOKKOS_LAMBDA(const Cell& cell) {
        const Cell other = rows.neighbour(cell, face);
        if (not_free(cell) || not_free(other)) return InAndOut{};
        const double link = in_slot(rows.links(cell), face);
        return InAndOut::through(link, link * u.difference(other, cell), u.last(cell));
      });
}

/// Each rank takes its own fixed cells, which as a rule are few.
template <class Scalar>
InAndOut from_fixed_cells(const ExecutionSpace& space, const Body<Scalar>& body,
                          const SumOfFields<Scalar>& u) {
  const CellRows<Scalar> rows(body.system());
  const CellSet not_free = body.not_free();
  const CellSet out = body.out();
  return reduce_cells<InAndOut>(
      space, "stencilcg::medium::fixed_flow", Box::whole(body.grid().local()),
      KOKKOS_LAMBDA(const Cell& cell) {
        if (!not_free(cell) || out(cell)) return InAndOut{};
        const Links<double> links = rows.links(cell);
        double inflow = 0;
        double exposure = 0;
        for (int slot = 0; slot < neighbour_count; ++slot) {
          const Cell other = rows.neighbour(cell, slot);
          if (in_slot(links, slot) == 0 || not_free(other)) continue;
          inflow += in_slot(links, slot) * u.difference(cell, other);
          exposure += std::fabs(in_slot(links, slot) * u.last(other));
        }
        return InAndOut::through(1, inflow, exposure);
      });
}

/// The sum over the free cells of `factor` times the density, the volume and u.
template <class Scalar>
InAndOut in_volume(const ExecutionSpace& space, const Body<Scalar>& body, double factor,
                   const Input& input, const SumOfFields<Scalar>& u) {
  if (input.number() == 0) return {};
  const ValueReader density = input.reader();
  const CellSet not_free = body.not_free();
  const auto widths = body.geometry().widths().table();
  return reduce_segments<InAndOut>(
      space, "stencilcg::medium::volume_flow", Box::whole(body.grid().local()),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip strip(i, j, k);
        density.read(strip);
        not_free.overwrite(strip, 0);
        const double scale = factor * area_of(widths, 2, strip.first);
        for (int n = 0; n < strip.size(); ++n) {
          strip[n] *= scale * width_of(widths, 2, strip.cell(n)) * u(strip.cell(n));
        }
        return InAndOut::of(strip.values, strip.size());
      });
}

}  // namespace

Flows Budget::flows() const {
  Flows flows{{}, fixed.net, sources.net, reaction.net, storage.net};
  for (int n = 0; n < face_count; ++n) flows.imbalance += flows[n] = faces[n].net;
  flows.imbalance += fixed.net + sources.net + reaction.net + storage.net;
  return flows;
}

double Budget::largest_flow() const {
  double largest = std::max({fixed.gross(), sources.gross(), reaction.gross(), storage.gross()});
  for (int n = 0; n < face_count; ++n) largest = std::max(largest, faces[n].gross());
  return largest;
}

template <class Scalar>
Budget budget_of(const ExecutionSpace& space, const Body<Scalar>& body, const Sources& sources,
                 const Supply& supply, const Field<Scalar>& x, const Field<Scalar>* change,
                 const Field<Scalar>* rise) {
  const Grid& grid = body.grid();
  const Communicator& ranks = grid.ranks();
  if (body.has_fixed_cells() || grid.periodic() != Periodic{}) {
    x.exchange_halo(space);
    if (change != nullptr) change->exchange_halo(space);
  }
  const SumOfFields<Scalar> u{x.data(), change != nullptr ? change->data() : nullptr, x.layout()};
  Budget budget{.sources = supply.cells};
  for (int n = 0; n < face_count; ++n) {
    if (has_value(body.kind(n))) {
      budget.faces[n] =
          over_ranks(ranks, through_face(space, body, n, sources.face_value(n).reader(), u));
    } else if (grid.periodic().at(axis_of(n))) {
      budget.faces[n] = over_ranks(ranks, across_period(space, body, n, u));
    }
  }
  if (body.has_fixed_cells()) budget.fixed = over_ranks(ranks, from_fixed_cells(space, body, u));
  budget.reaction = over_ranks(ranks, in_volume(space, body, -1, body.reaction(), u));
  if (rise != nullptr) {
    const SumOfFields<Scalar> stored{rise->data(), nullptr, x.layout()};
    budget.storage = over_ranks(
        ranks, in_volume(space, body, -1 / body.time_step().value(), body.capacity(), stored));
  }
  return budget;
}

template Budget budget_of(const ExecutionSpace&, const Body<float>&, const Sources&, const Supply&,
                          const Field<float>&, const Field<float>*, const Field<float>*);
template Budget budget_of(const ExecutionSpace&, const Body<double>&, const Sources&, const Supply&,
                          const Field<double>&, const Field<double>*, const Field<double>*);

}  // namespace stencilcg::media
