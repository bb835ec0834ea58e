#include <algorithm>

#include "miniapp/backend/load_medium.hpp"
#include "miniapp/backend/phases.hpp"
#include "miniapp/fields/labels.hpp"
#include "miniapp/fields/source.hpp"
#include "miniapp/solve/outputs.hpp"
#include "miniapp/solve/series.hpp"
#include "stencilcg/grid/box.hpp"
#include "stencilcg/grid/memory.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/io/field_output.hpp"
#include "stencilcg/medium/conductivity.hpp"
#include "stencilcg/spectrum/lanczos.hpp"

namespace stencilcg::miniapp {
namespace {

/// The most that a run takes besides the arrays of its inputs.
template <class Scalar>
double working_bytes(const Deck& deck, const Extents& part, double conducting_share) {
  MediumOutline outline = outline_of(deck);
  outline.conducting_share = conducting_share;
  const double solver = MediumSolver<Scalar>::bytes(part, deck.solver, outline, world().size());
  const double flux = deck.flux.empty() ? 0 : 3 * Field<Scalar>::bytes(part);
  const double spectrum = deck.spectrum ? lanczos_bytes(part, true) : 0;
  return solver + std::max(flux + validation_bytes<Scalar>(deck, part), spectrum);
}

template <class Scalar>
void replace_nan_by_zero(const ExecutionSpace& space, Field<Scalar>& values) {
  const auto cells = values.cells();
  for_each_cell(
      space, "stencilcg::replace_nan", Box::whole(values.extents()), KOKKOS_LAMBDA(const Cell& at) {
        if (std::isnan(cells(at.i, at.j, at.k))) cells(at.i, at.j, at.k) = 0;
      });
}

/// Takes from `medium` what the set-up alone needs, so that its memory serves again.
template <class Scalar>
MediumSolver<Scalar> set_up(const ExecutionSpace& space, const Deck& deck, const Grid& grid,
                            Medium& medium) {
  Medium whole = medium;
  medium.conductivity = 1.0;
  medium.fixed = {};
  try {
    return {space, grid, std::move(whole), deck.solver};
  } catch (const InputError& error) {
    // Only the first rank's message is shown.
    throw InputError(error.what() + (world().rank() == 0 ? unsegmented_hint(deck) : ""));
  }
}

/// A run from the solver's set-up to its last output.
template <class Scalar>
class MediumRun {
 public:
  MediumRun(const ExecutionSpace& space, const Deck& deck, const Grid& grid, LoadedMedium loaded,
            const Monitors& monitors, Outcome& outcome)
      : space_(space),
        deck_(deck),
        monitors_(monitors),
        outcome_(outcome),
        medium_(std::move(loaded.medium)),
        clock_(deck, grid.part(), medium_),
        solver_(timed(space, "stencilcg::setup", outcome.seconds.setup,
                      [&] { return set_up<Scalar>(space, deck, grid, medium_); })) {
    timed(space, "stencilcg::input", outcome.seconds.input,
          [&] { solver_.set_x(space, loaded.x0); });
  }

  /// Returns the operator, which outlives the solver.
  StencilOperator<Scalar> complete() {
    const std::optional<Field<Scalar>> x0 = first_unknowns();
    if (deck_.has_steps()) {
      take_steps();
    } else {
      outcome_.medium = solve();
    }
    describe_solver(solver_.solver(), traffic_, outcome_);
    timed(space_, "stencilcg::validation", outcome_.seconds.validation, [&] {
      outcome_.solution_norm = norm(space_, solver_.x());
      outcome_.checks =
          validate(space_, deck_, solver_.system(), solver_.solver(), solver_.rhs(), x0,
                   solver_.unknowns(), last_solve_, std::optional(solver_.scales()));
    });
    // After a step that was not taken, the flux is that of the one before.
    if (!outcome_.steps.empty()) move_sources(outcome_.steps.back().number);
    outcome_.flux_written = !world().any(!should_write(deck_, outcome_, deck_.flux));
    outcome_.solution_written = !world().any(!should_write(deck_, outcome_, deck_.solution));
    write(outcome_.solution_written ? deck_.solution : "", outcome_.flux_written ? deck_.flux : "");
    return solver_.system();
  }

 private:
  /// What the last solve will start from, if full validation needs it. A step solves for a change.
  std::optional<Field<Scalar>> first_unknowns() {
    if (deck_.validate != Validation::full) return std::nullopt;
    Field<Scalar> x0(space_, "stencilcg::x0", solver_.grid());
    if (deck_.has_steps()) return x0;
    axpby(space_, 1, solver_.x(), 0, x0);
    solver_.blank(space_, x0.cells());
    replace_nan_by_zero(space_, x0);
    return x0;
  }

  MediumResult solve() {
    MediumResult result = timed_solve(space_, outcome_, traffic_,
                                      [&] { return solver_.solve(space_, monitors_.iteration); });
    last_solve_ = result;
    outcome_.add_solve(result);
    return result;
  }

  void take_steps() {
    const Index first = deck_.time.start_step.value() + 1;
    for (Index step = first; step <= deck_.time.steps.value(); ++step) {
      const bool go_on = !monitors_.step || monitors_.step(step);
      if (step > first && world().any(!go_on)) {
        outcome_.result.status = Status::interrupted;
        last_solve_.status = Status::interrupted;
        return;
      }
      const MediumResult result = take_step(step);
      if (result.status != Status::converged) return;
      outcome_.medium = result;
      outcome_.steps.push_back({step, result.iterations, result.flow, result.min, result.max});
      if (is_frame(deck_, step)) write_frame(step);
    }
  }

  /// If its sources cannot be used, this saves the steps before it.
  MediumResult take_step(Index step) {
    try {
      return naming("step " + std::to_string(step), [&] {
        if (!outcome_.steps.empty()) move_sources(step);
        return solve();
      });
    } catch (const InputError& error) {
      if (outcome_.steps.empty() || deck_.solution.empty()) throw;
      write(deck_.solution, "");
      throw InputError(std::string(error.what()) + "; " + deck_.solution.string() + " holds step " +
                       std::to_string(step - 1));
    }
  }

  void move_sources(Index step) {
    if (!clock_.needed()) return;
    timed(space_, "stencilcg::input", outcome_.seconds.input, [&] {
      world().agree([&] { clock_.set(space_, deck_.time_at(step)); });
      solver_.set_sources(medium_);
    });
  }

  void write_frame(Index step) {
    write(frame_path(deck_.solution, step), frame_path(deck_.flux, step));
    timed(space_, "stencilcg::output", outcome_.seconds.output, [&] {
      world().agree([&] {
        if (world().rank() == 0) write_collections(deck_, step);
      });
    });
  }

  /// Either path may be empty.
  void write(const std::filesystem::path& solution, const std::filesystem::path& flux) {
    timed(space_, "stencilcg::output", outcome_.seconds.output, [&] {
      if (!solution.empty()) {
        solver_.blank(space_, solver_.x().cells());
        write_scalars(space_, solution, solver_.x(), geometry_for(deck_, solution));
        replace_nan_by_zero(space_, solver_.x());
      }
      if (flux.empty()) return;
      const auto component = [&](int axis, const CellView<Scalar>& values) {
        solver_.flux(space_, axis, values);
      };
      write_vectors<Scalar>(space_, flux, solver_.grid(), "flux", component,
                            geometry_for(deck_, flux));
    });
  }

  const ExecutionSpace& space_;
  const Deck& deck_;
  const Monitors& monitors_;
  Outcome& outcome_;
  Medium medium_;
  SourceClock clock_;
  MediumSolver<Scalar> solver_;
  Traffic traffic_;
  SolveResult last_solve_;
};

}  // namespace

template <class Scalar>
Outcome run_medium(const Deck& deck, const Monitors& monitors) {
  MemoryNeed need;
  world().agree([&] {
    need.backend = working_bytes<Scalar>(deck, Decomposition(deck.grid, world()).local(), 0);
  });
  require_memory(need, world());
  const Grid grid(deck.grid, world());

  const ExecutionSpace space;
  Outcome outcome;
  LoadedMedium loaded;
  timed(space, "stencilcg::input", outcome.seconds.input,
        [&] { world().agree([&] { loaded = load_medium(space, deck, grid.part()); }); });
  // Only now is it known how much the inputs take, and how many cells conduct.
  const double share = media::conducting_share(space, grid, loaded.medium);
  world().agree([&] { need.backend = working_bytes<Scalar>(deck, grid.local(), share); });
  require_memory(need, world());
  outcome.planned_bytes = world().sum(need.backend + loaded.bytes);

  std::optional<MediumRun<Scalar>> run;
  run.emplace(space, deck, grid, std::move(loaded), monitors, outcome);
  const StencilOperator<Scalar> a = run->complete();
  run.reset();
  add_spectrum(space, deck, a, outcome);
  return outcome;
}

template Outcome run_medium<float>(const Deck&, const Monitors&);
template Outcome run_medium<double>(const Deck&, const Monitors&);

}  // namespace stencilcg::miniapp
