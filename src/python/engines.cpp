#include "python/engines.hpp"

#include "stencilcg/driver/memory_plan.hpp"
#include "stencilcg/grid/cell_view.hpp"
#include "stencilcg/grid/memory.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/medium_solver.hpp"
#include "stencilcg/operators/fixed_cells.hpp"
#include "stencilcg/runtime/allocation.hpp"
#include "stencilcg/sparse/padded_rows.hpp"

namespace stencilcg::python {

/// An Engine's work, during its turns.
class Engine::Problem {
 public:
  virtual ~Problem() = default;
  virtual void update(const Materials& materials) = 0;
  virtual Answer solve(const Request& request, const Monitor& monitor) = 0;
  virtual PaddedRows matrix() = 0;
  virtual Output precondition(const Values& r) = 0;
};

namespace {

/// What media and given stencils have in common.
template <class Scalar>
class LinearProblem : public Engine::Problem {
 public:
  explicit LinearProblem(const Settings& settings) : settings_(settings) {}

  PaddedRows matrix() final { return padded_rows(space(), system()); }

  Output precondition(const Values& given) final {
    const StencilOperator<Scalar>& a = system();
    if (!r_) r_.emplace(space(), "stencilcg::python::r", a.grid());
    if (!z_) z_.emplace(space(), "stencilcg::python::z", a.grid());
    assign(space(), "the vector", given.shared(), *r_);
    a.fixed().clear_fixed(space(), *r_);
    preconditioner().apply(space(), *r_, *z_);
    if (a.fixed().any()) {
      assign(space(), "the vector", given.shared(), *r_);
      a.fixed().copy_fixed(space(), *r_, *r_);
      axpby(space(), 1, *r_, 1, *z_);
    }
    return {copy_of(*z_), shape(), {}};
  }

 protected:
  using Cells = typename Field<Scalar>::Storage;

  [[nodiscard]] virtual const StencilOperator<Scalar>& system() const = 0;
  [[nodiscard]] virtual const Solver<Scalar>& solver() const = 0;

  [[nodiscard]] const ExecutionSpace& space() const { return space_; }
  void forget_preconditioner() { spare_.reset(); }

  [[nodiscard]] std::vector<std::size_t> shape() const {
    const auto [height, width, zdim] = settings_.extents;
    const std::array extents{height, width, zdim};
    return {extents.begin(), extents.end() - (settings_.flat ? 1 : 0)};
  }

  [[nodiscard]] std::shared_ptr<Cells> copy_of(const Field<Scalar>& field) {
    auto copy = unused_cells();
    copy_cells<Scalar>(space(), field.cells(), *copy);
    fence(space(), "stencilcg::python::x");
    return copy;
  }

 private:
  /// Fresh memory can cost as much as a solve, so this takes that of a result that Python has
  /// freed.
  std::shared_ptr<Cells> unused_cells() {
    if (lent_.front().use_count() != 1) std::swap(lent_.front(), lent_.back());
    if (lent_.front().use_count() == 1) {
      // The array's library may have work on it queued in any stream.
      Kokkos::fence();
    } else {
      const auto [height, width, zdim] = settings_.extents;
      lent_.front() = share(allocate<Cells>("stencilcg::python::x", height, width, zdim));
    }
    return lent_.front();
  }

  /// The solver's own if that is a fixed matrix, and otherwise the best that is.
  const LinearOperator<Scalar>& preconditioner() {
    if (const auto* own = solver().preconditioner()) return *own;
    const SolverOptions jacobi{Method::bicgstab, Preconditioner::jacobi};
    const SolverOptions multigrid{Method::cg, Preconditioner::multigrid};
    const bool any_operator = settings_.options.method == Method::bicgstab;
    if (!spare_) spare_.emplace(space(), system(), any_operator ? jacobi : multigrid);
    return *spare_->preconditioner();
  }

  ExecutionSpace space_;
  Settings settings_;
  std::optional<Solver<Scalar>> spare_;
  std::optional<Field<Scalar>> r_, z_;
  /// The last two results, as a loop still holds one while it asks for the next.
  std::array<std::shared_ptr<Cells>, 2> lent_;
};

Medium medium_of(const Materials& given) {
  const auto widths = [&](int axis) {
    return std::visit([](const auto& values) { return Widths(values); }, given.spacing.at(axis));
  };
  const auto along = [&](int axis) { return given.conductivity.at(axis).shared(); };
  // A solver reads reaction and capacity again for each budget.
  Medium medium{.spacing = {widths(0), widths(1), widths(2)},
                .conductivity = given.conductivity.size() == 1
                                    ? PerAxis<CellValues>(along(0))
                                    : PerAxis<CellValues>(along(0), along(1), along(2)),
                .reaction = given.reaction.copied(),
                .capacity = given.time_step ? given.capacity.copied() : CellValues(),
                .fixed = given.fixed.shared(),
                .time_step = given.time_step};
  for (int n = 0; n < face_count; ++n) {
    medium.boundary[n] = {given.kinds.at(n), {}, given.transfer.at(n).shared()};
  }
  return medium;
}

template <class Scalar>
class MediumProblem final : public LinearProblem<Scalar> {
 public:
  MediumProblem(const Settings& settings, const Materials& materials)
      : LinearProblem<Scalar>(settings),
        solver_(this->space(), grid_that_fits(settings, materials), medium_of(materials),
                settings.options),
        kinds_(materials.kinds) {}

  void update(const Materials& materials) override {
    this->forget_preconditioner();
    usable_ = false;
    solver_.update(this->space(), medium_of(materials));
    kinds_ = materials.kinds;
    usable_ = true;
  }

  Answer solve(const Request& request, const Monitor& monitor) override {
    const ExecutionSpace& space = this->space();
    require_usable();
    Medium sources{.source = request.source.shared(), .inflow = request.inflow.shared()};
    for (int n = 0; n < face_count; ++n) {
      sources.boundary[n] = {kinds_.at(n), request.faces.at(n).shared()};
    }
    solver_.set_sources(sources);
    solver_.set_x(space, request.x0.shared());
    Answer answer{solver_.solve(space, monitor), solver().options().preconditioner, {}, {}};
    if (!request.kind) return answer;
    const auto x = this->copy_of(solver_.x());
    solver_.blank(space, *x);
    answer.x.emplace(x, this->shape(), *request.kind);
    if (request.flux) answer.flux = flux(*request.kind);
    return answer;
  }

 private:
  static Grid grid_that_fits(const Settings& settings, const Materials& materials) {
    require_valid(settings.extents);
    const auto by_cell = [](const Values& values) {
      return values.array.is_valid() && values.array.ndim() == 3;
    };
    const MediumOutline outline{std::ranges::none_of(materials.conductivity, by_cell) &&
                                    !by_cell(materials.reaction) && !by_cell(materials.capacity),
                                materials.time_step.has_value(), 0};
    // The multigrid checks for the cells that conduct, once it has counted them.
    require_memory({MediumSolver<Scalar>::bytes(settings.extents, settings.options, outline)});
    return settings.extents;
  }

  void require_usable() const {
    if (!usable_) throw InputError("the last update failed, so the solver needs another");
  }

  [[nodiscard]] const StencilOperator<Scalar>& system() const override {
    require_usable();
    return solver_.system();
  }
  [[nodiscard]] const Solver<Scalar>& solver() const override { return solver_.solver(); }

  [[nodiscard]] Output flux(const ArrayKind& kind) const {
    const auto [height, width, zdim] = solver_.grid().whole();
    const auto vectors = allocate<Kokkos::View<Scalar****, Kokkos::LayoutRight, MemorySpace>>(
        "stencilcg::python::flux", height, width, zdim, 3);
    for (int axis = 0; axis < 3; ++axis) {
      using Kokkos::ALL;
      solver_.flux(this->space(), axis, Kokkos::subview(vectors, ALL, ALL, ALL, axis));
    }
    std::vector<std::size_t> shape = this->shape();
    shape.push_back(3);
    return {share(vectors), shape, kind};
  }

  MediumSolver<Scalar> solver_;
  ForFaces<FaceKind> kinds_;
  bool usable_ = true;
};

template <class Scalar>
StencilOperator<Scalar> operator_from(const ExecutionSpace& space, const Grid& grid,
                                      const std::vector<Values>& stencil) {
  if (stencil.size() > 1) {
    return stencil_from_slots<Scalar>(space, grid, [&](int slot, Field<double>& values) {
      assign(space, "stencil[..., " + std::to_string(slot) + "]", stencil.at(slot).shared(),
             values);
    });
  }
  Field<Scalar> columns(space, "stencilcg::python::stencil", grid.with_zdim(7));
  assign(space, "stencil", stencil.at(0).shared(), columns);
  return stencil_from_view<Scalar>(space, grid, columns.cells());
}

template <class Scalar>
class StencilProblem final : public LinearProblem<Scalar> {
 public:
  StencilProblem(const Settings& settings, const std::vector<Values>& stencil,
                 const std::optional<Values>& fixed)
      : LinearProblem<Scalar>(settings),
        b_(this->space(), "stencilcg::b",
           grid_that_fits(settings, stencil.size() > 1, fixed.has_value())),
        x_(this->space(), "stencilcg::x", b_.grid()),
        a_(with_fixed(operator_from<Scalar>(this->space(), b_.grid(), stencil), fixed)),
        solver_(this->space(), a_, settings.options) {}

  void update(const Materials& /*materials*/) override {
    throw InputError("only a medium can be updated");
  }

  Answer solve(const Request& request, const Monitor& monitor) override {
    const ExecutionSpace& space = this->space();
    assign(space, "rhs", request.source.shared(), b_);
    assign(space, "x0", request.x0.shared(), x_);
    const auto& [west, east, south, north, bottom, top] = request.faces;
    move_boundary_to_rhs(
        space, a_,
        {west.number, east.number, south.number, north.number, bottom.number, top.number}, b_);
    Answer answer;
    static_cast<SolveResult&>(answer) = solver_.solve(space, b_, x_, monitor);
    answer.preconditioner = solver_.options().preconditioner;
    if (request.kind) answer.x.emplace(this->copy_of(x_), this->shape(), *request.kind);
    return answer;
  }

 private:
  static Grid grid_that_fits(const Settings& settings, bool by_cell, bool fixed) {
    require_valid(settings.extents);
    const int fields = by_cell ? 9 : 2;
    require_memory({fields * Field<Scalar>::bytes(settings.extents) +
                    solver_bytes<Scalar>(settings.extents, settings.options, by_cell || fixed)});
    return settings.extents;
  }

  StencilOperator<Scalar> with_fixed(const StencilOperator<Scalar>& a,
                                     const std::optional<Values>& fixed) {
    if (!fixed) return a;
    Field<double> marks(this->space(), "stencilcg::python::fixed", a.grid());
    assign(this->space(), "fixed", fixed->shared(), marks);
    return a.with_fixed(this->space(), marks);
  }

  [[nodiscard]] const StencilOperator<Scalar>& system() const override { return a_; }
  [[nodiscard]] const Solver<Scalar>& solver() const override { return solver_; }

  Field<Scalar> b_, x_;
  StencilOperator<Scalar> a_;
  Solver<Scalar> solver_;
};

template <template <class> class Kind, class... Arguments>
std::unique_ptr<Engine::Problem> in_precision(const Settings& settings, const Arguments&... rest) {
  if (settings.f32) return std::make_unique<Kind<float>>(settings, rest...);
  return std::make_unique<Kind<double>>(settings, rest...);
}

}  // namespace

Engine::Engine(const Settings& settings, const Materials& materials)
    : problem_([&] { return in_precision<MediumProblem>(settings, materials); }) {}

Engine::Engine(const Settings& settings, const std::vector<Values>& stencil,
               const std::optional<Values>& fixed)
    : problem_([&] { return in_precision<StencilProblem>(settings, stencil, fixed); }) {}

Engine::~Engine() = default;

void Engine::update(const Materials& materials) {
  const Turn turn;
  problem_->update(materials);
}

Answer Engine::solve(const Request& request, nb::handle progress) {
  Watch watch(progress);
  const Turn turn;
  Answer answer = problem_->solve(request, watch.monitor());
  watch.rethrow();
  return answer;
}

std::pair<Output, Output> Engine::matrix() {
  const Turn turn;
  const auto [columns, values] = problem_->matrix();
  return {{share(columns), {columns.size()}, {}}, {share(values), {values.size()}, {}}};
}

Output Engine::precondition(const Values& r) {
  const Turn turn;
  return problem_->precondition(r);
}

}  // namespace stencilcg::python
