#include "stencilcg/medium/refinement.hpp"

#include "stencilcg/grid/memory.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/operators/cell_rows.hpp"
#include "stencilcg/regions/floating_regions.hpp"

namespace stencilcg::media {
namespace {

/// Returns the grid.
template <class Scalar>
const Grid& with_room_for_refinement(const Grid& grid) {
  require_memory({.backend = 3 * Field<Scalar>::bytes(grid.local())}, grid.ranks());
  return grid;
}

/// Takes from `b` what leaves each free cell by its links and its reaction, and what it has stored
/// since it held `before`.
template <class Scalar>
void subtract_outflows(const ExecutionSpace& space, const Body<Scalar>& body,
                       const Field<Scalar>& values, const Field<Scalar>& before, Field<Scalar>& b) {
  values.exchange_halo(space);
  const CellRows<Scalar> rows(body.system());
  const CellSet not_free = body.not_free();
  const ValueReader reaction = body.reaction().reader();
  const ValueReader capacity = body.capacity().reader();
  const double steps_per_time = body.time_step() ? 1 / *body.time_step() : 0;
  const auto widths = body.geometry().widths().table();
  const Scalar* const u = values.data();
  const Scalar* const old = before.data();
  Scalar* const rest = b.data();
  for_each_cell(
      space, "stencilcg::medium::unbalanced", Box::whole(b.extents()),
      KOKKOS_LAMBDA(const Cell& cell) {
        if (not_free(cell)) return;
        const Index n = not_free.layout.offset(cell);
        const double own = u[n];
        const Links<double> links = rows.links(cell);
        double left = rest[n] - widths.volume(cell) * reaction(cell) * own;
        for (int slot = 0; slot < neighbour_count; ++slot) {
          const double link = in_slot(links, slot);
          if (link != 0)
            left -= link * (own - u[not_free.layout.offset(rows.neighbour(cell, slot))]);
        }
        const double stored = widths.volume(cell) * capacity(cell) * (own - old[n]);
        rest[n] = static_cast<Scalar>(left - steps_per_time * stored);
      });
}

}  // namespace

template <class Scalar>
Refinement<Scalar>::Refinement(const ExecutionSpace& space, const Body<Scalar>& body,
                               const Sources& sources, Solver<Scalar>& solver)
    : space_(space),
      body_(body),
      sources_(sources),
      solver_(solver),
      base_(space, "stencilcg::refinement", with_room_for_refinement<Scalar>(body.grid())),
      correction_(space, "stencilcg::refinement", body.grid()),
      b_(space, "stencilcg::refinement", body.grid()) {}

template <class Scalar>
SolveResult Refinement<Scalar>::run(const Field<Scalar>& x, Field<Scalar>* change, double spread,
                                    const Monitor& monitor) {
  const double xtol = solver_.options().xtol.value();
  const FloatingRegions<Scalar> floating(space_, body_.system());
  axpby(space_, 1, x, 0, base_);
  if (change != nullptr) axpby(space_, 1, *change, 1, base_);
  // A correction that is still large has a rounding of its own, which a further pass removes.
  constexpr int most_passes = 6;
  for (int pass = 1;; ++pass) {
    const Supply supply = sources_.assemble(space_, body_, &base_, b_);
    subtract_outflows(space_, body_, base_, x, b_);
    floating.force_balance(space_, b_);
    const auto budget_with = [&](const Field<Scalar>& correction) {
      return budget_of<Scalar>(space_, body_, sources_, supply, base_, &correction, change);
    };
    largest_flows_.clear();
    const auto largest_flow = [&](const Field<Scalar>& correction) {
      return largest_flows_.emplace_back(budget_with(correction).largest_flow());
    };
    SolveResult result =
        solver_.solve(space_, b_, correction_, monitor, Scales<Scalar>{0, spread, largest_flow});
    if (result.status != Status::converged && result.status != Status::stagnated) return result;

    bool settled = true;
    if (change != nullptr) {
      axpby(space_, 1, base_, 0, *change);
      axpby(space_, -1, x, 1, *change);
      axpby(space_, 1, correction_, 1, *change);
      spread = std::min(spread, 2 * largest_magnitude(space_, *change));
      const double rounding =
          8 * std::numeric_limits<Scalar>::epsilon() * largest_magnitude(space_, base_);
      settled = largest_magnitude(space_, correction_) <= xtol * spread + rounding;
    }
    budget_ = budget_with(correction_);
    // A tolerance for the residual was met by the first solve, so only the error matters here.
    const bool right = settled && (result.status == Status::converged ||
                                   result.error_estimate.value_or(1) <= xtol);
    result.at_rounding_floor = result.at_rounding_floor || result.status == Status::stagnated;
    result.status = right ? Status::converged : Status::stagnated;
    if (!settled) result.error_estimate.reset();
    const bool sharp = !budget_.is_blurred<Scalar>(xtol) &&
                       std::abs(budget_.flows().imbalance) <= 10 * xtol * budget_.largest_flow();
    if ((right && sharp) || pass == most_passes) return result;
    axpby(space_, 1, correction_, 1, base_);
    correction_.set_zero(space_);
  }
}

template class Refinement<float>;
template class Refinement<double>;

}  // namespace stencilcg::media
