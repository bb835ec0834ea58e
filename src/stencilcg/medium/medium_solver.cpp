#include "stencilcg/medium_solver.hpp"

#include "stencilcg/driver/memory_plan.hpp"
#include "stencilcg/grid/cell_view.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/medium/effective.hpp"
#include "stencilcg/medium/flux.hpp"
#include "stencilcg/medium/refinement.hpp"
#include "stencilcg/medium/solution.hpp"
#include "stencilcg/medium/time_step.hpp"

namespace stencilcg {

template <class Scalar>
class MediumSolver<Scalar>::State {
 public:
  /// Empties `medium`.
  State(const ExecutionSpace& space, const Grid& grid, Medium& medium, const SolverOptions& options)
      : sources(grid, medium),
        x(space, "stencilcg::x", grid),
        b(space, "stencilcg::b", grid),
        body(space, std::exchange(medium, {}), b),
        solver(space, body.system(), options) {
    prepare_steps(space);
  }

  void update(const ExecutionSpace& space, const Medium& medium) {
    usable_ = false;
    if (!same_periods(media::periodic_axes(medium.boundary))) {
      throw InputError("an update cannot change which faces are periodic");
    }
    sources = {body.grid(), medium};
    body.update(space, medium, b);
    solver.update(space, body.system());
    prepare_steps(space);
    usable_ = true;
  }

  MediumResult solve(const ExecutionSpace& space, const Monitor& monitor) {
    const ProfilingRegion region("stencilcg::solve_medium");
    require_usable();
    Range given = media::prepare_guess(space, body, x);
    const media::Supply supply = sources.assemble(space, body, step ? &x : nullptr, b);
    for (int n = 0; n < face_count; ++n) {
      if (media::conducts(body.kind(n))) given += supply.values[n];
    }
    if (step) step->begin(space, body, x, b);
    const auto budget_for = [&](const Field<Scalar>& solved) {
      return step
                 ? media::budget_of(space, body, sources, supply, x, &solved, &solved)
                 : media::budget_of<Scalar>(space, body, sources, supply, solved, nullptr, nullptr);
    };
    media::Budget budget;
    bool budgeted = false;
    // A change is measured from none.
    given_ = step ? Range{0, 0} : given;
    of_change_ = step.has_value();
    Scales<Scalar> scales{given_.min, given_.max};
    answers_.clear();
    scales.largest_flow = [&](const Field<Scalar>& solved) {
      budget = budget_for(solved);
      budgeted = true;
      return answers_.emplace_back(budget.largest_flow());
    };
    if (step) {
      scales.spread_of_sum = [&](const Field<Scalar>& /*change*/, double enough) {
        const double xtol = solver.options().xtol.value();
        return answers_.emplace_back(step->spread_after(space, body, x, given, xtol, enough));
      };
    }
    MediumResult result;
    static_cast<SolveResult&>(result) = solver.solve(space, b, unknowns(), monitor, scales);
    // A guess that is not finite shows in the first residual, so it costs no pass of its own.
    if (!std::isfinite(result.history.front())) media::require_finite(space, "x0", x);

    const bool last_budget_holds =
        result.status == Status::converged && budgeted && result.relative_residual > 0;
    if (!last_budget_holds) budget = budget_for(unknowns());
    std::optional<Range> extremes;
    if (needs_refinement(space, result, budget)) {
      refine(space, monitor, result, budget);
    } else if (step && result.status == Status::converged) {
      extremes = step->add(space, body, x);
    }
    result.flow = budget.flows();
    if (result.status == Status::converged) {
      media::add_effective_properties(space, body, sources, supply, budget,
                                      solver.options().xtol.value(), x, result);
    }
    if (!extremes) extremes = media::extremes_of(space, body, x);
    result.min = extremes->min;
    result.max = extremes->max;
    return result;
  }

  /// They repeat their answers, which cannot be found again once a time step has changed x.
  [[nodiscard]] Scales<Scalar> last_scales() const {
    const auto next = [answers = answers_, used = std::make_shared<std::size_t>()](const auto&...) {
      return *used < answers.size() ? answers[(*used)++] : 0;
    };
    Scales<Scalar> scales{given_.min, given_.max, next};
    if (of_change_) scales.spread_of_sum = next;
    return scales;
  }

  Field<Scalar>& unknowns() { return step ? step->change() : x; }

  void require_usable() const {
    if (!usable_) throw InputError("the last update failed, so the solver needs another");
  }

  void require_own_shape(const CellView<Scalar>& view, const char* name) const {
    body.grid().ranks().agree([&] { require_same(x.extents(), extents_of(view), name); });
  }

  media::Sources sources;
  Field<Scalar> x;
  Field<Scalar> b;
  media::Body<Scalar> body;
  Solver<Scalar> solver;
  std::optional<media::TimeStep<Scalar>> step;

 private:
  [[nodiscard]] bool needs_refinement(const ExecutionSpace& space, const SolveResult& result,
                                      const media::Budget& budget) const {
    const double xtol = solver.options().xtol.value();
    if (xtol == 0) return false;
    // The rounding of a rough change can keep the error of a step in doubt.
    if (step && result.status == Status::stagnated) {
      return result.relative_residual <= solver.options().rtol.value() || result.at_rounding_floor;
    }
    return result.status == Status::converged &&
           (budget.is_blurred<Scalar>(xtol) ||
            (step && step->is_blurred(space, b, result.rhs_norm, xtol * result.spread)));
  }

  /// A steady x stays as it is. A time step is taken, and its last solve is the refinement's.
  void refine(const ExecutionSpace& space, const Monitor& monitor, SolveResult& result,
              media::Budget& budget) {
    const double spread = result.spread;
    media::Refinement<Scalar> refinement(space, body, sources, solver);
    const SolveResult last = refinement.run(x, step ? &step->change() : nullptr, spread, monitor);
    if (last.status == Status::converged) budget = refinement.budget();
    result.status = last.status;
    if (!step) return;
    if (last.status == Status::converged) step->add(space, body, x);
    axpby(space, 1, refinement.rhs(), 0, b);
    axpby(space, 1, refinement.unknowns(), 0, step->change());
    given_ = {0, spread};
    of_change_ = false;
    answers_ = refinement.largest_flows();
    result = last;
  }

  [[nodiscard]] bool same_periods(const Periodic& axes) const {
    for (int axis = 0; axis < 3; ++axis) {
      const bool matters = media::extent_along(axis, body.grid().whole()) > 1;
      if (matters && axes.at(axis) != body.grid().periodic().at(axis)) return false;
    }
    return true;
  }

  void prepare_steps(const ExecutionSpace& space) {
    if (!body.time_step()) {
      step.reset();
    } else if (step) {
      step->update(space, body);
    } else {
      step.emplace(space, body);
    }
  }

  bool usable_ = true;
  // The Scales of the last solve.
  Range given_;
  bool of_change_ = false;
  std::vector<double> answers_;  ///< of their functions, in the order of the calls
};

template <class Scalar>
MediumSolver<Scalar>::MediumSolver(const ExecutionSpace& space, const Grid& grid, Medium medium,
                                   const SolverOptions& options)
    : state_(std::make_unique<State>(
          space, grid.with_periodic(media::periodic_axes(medium.boundary)), medium, options)) {}

template <class Scalar>
MediumSolver<Scalar>::MediumSolver(MediumSolver&& other) noexcept = default;
template <class Scalar>
MediumSolver<Scalar>& MediumSolver<Scalar>::operator=(MediumSolver&& other) noexcept = default;
template <class Scalar>
MediumSolver<Scalar>::~MediumSolver() = default;

template <class Scalar>
double MediumSolver<Scalar>::bytes(const Extents& part, const SolverOptions& options,
                                   const MediumOutline& outline, int ranks) {
  return 2 * Field<Scalar>::bytes(part) +
         media::Body<Scalar>::bytes(part, outline.same_along_k, outline.time_steps) +
         (outline.time_steps ? media::TimeStep<Scalar>::bytes(part) : 0) +
         solver_bytes<Scalar>(part, options, true, ranks, outline.conducting_share);
}

template <class Scalar>
MediumResult MediumSolver<Scalar>::solve_on_copy(const ExecutionSpace& space,
                                                 const CellView<Scalar>& x,
                                                 const Monitor& monitor) {
  state_->require_own_shape(x, "x");
  copy_cells<Scalar>(space, x, state_->x.cells());
  MediumResult result = solve(space, monitor);
  copy_cells<Scalar>(space, state_->x.cells(), x);
  blank(space, x);
  return result;
}

template <class Scalar>
MediumResult MediumSolver<Scalar>::solve(const ExecutionSpace& space, const Monitor& monitor) {
  return state_->solve(space, monitor);
}

template <class Scalar>
Field<Scalar>& MediumSolver<Scalar>::x() {
  return state_->x;
}

template <class Scalar>
const Field<Scalar>& MediumSolver<Scalar>::x() const {
  return state_->x;
}

template <class Scalar>
void MediumSolver<Scalar>::set_x(const ExecutionSpace& space, const CellValues& values) {
  media::store_values(space, "x0", values, state_->x);
}

template <class Scalar>
void MediumSolver<Scalar>::set_sources(const Medium& medium) {
  for (int n = 0; n < face_count; ++n) {
    if (medium.boundary[n].kind == state_->body.kind(n)) continue;
    throw InputError(std::string("boundary.") + face_names.at(n) +
                     " is of another kind than before, which needs an update");
  }
  state_->sources = {grid(), medium};
}

template <class Scalar>
void MediumSolver<Scalar>::update(const ExecutionSpace& space, const Medium& medium) {
  state_->update(space, medium);
}

template <class Scalar>
void MediumSolver<Scalar>::flux(const ExecutionSpace& space, int axis,
                                const CellView<Scalar>& flux) const {
  if (axis < 0 || axis > 2) throw InputError("the axis of a flux must be 0, 1 or 2");
  state_->require_usable();
  state_->require_own_shape(flux, "flux");
  media::store_flux(space, state_->body, state_->sources, state_->x, axis, flux);
  fence(space, "stencilcg::MediumSolver::flux");
}

template <class Scalar>
void MediumSolver<Scalar>::blank(const ExecutionSpace& space,
                                 const CellView<Scalar>& values) const {
  state_->require_own_shape(values, "the View");
  media::blank_out(space, state_->body, values);
  fence(space, "stencilcg::MediumSolver::blank");
}

template <class Scalar>
const Grid& MediumSolver<Scalar>::grid() const {
  return state_->body.grid();
}

template <class Scalar>
const StencilOperator<Scalar>& MediumSolver<Scalar>::system() const {
  return state_->body.system();
}

template <class Scalar>
const Field<Scalar>& MediumSolver<Scalar>::rhs() const {
  return state_->b;
}

template <class Scalar>
const Field<Scalar>& MediumSolver<Scalar>::unknowns() const {
  return state_->unknowns();
}

template <class Scalar>
Scales<Scalar> MediumSolver<Scalar>::scales() const {
  return state_->last_scales();
}

template <class Scalar>
Solver<Scalar>& MediumSolver<Scalar>::solver() {
  return state_->solver;
}

template <class Scalar>
const Solver<Scalar>& MediumSolver<Scalar>::solver() const {
  return state_->solver;
}

template class MediumSolver<float>;
template class MediumSolver<double>;

}  // namespace stencilcg
