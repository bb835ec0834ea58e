#include "stencilcg/multigrid/multigrid.hpp"

#include <variant>

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/multigrid/cells_of_nodes.hpp"
#include "stencilcg/multigrid/finest.hpp"
#include "stencilcg/multigrid/outer_cg.hpp"
#include "stencilcg/multigrid/store_operator.hpp"
#include "stencilcg/operators/coefficients.hpp"

namespace stencilcg::multigrid {

template <class Real>
struct InPrecision {
  Hierarchy<Real> hierarchy;
  std::optional<OuterCg<Real>> cg;
  int drift = 0;  ///< the greatest changes of the finest level since the others were made

  InPrecision(const ExecutionSpace& space, const Grid& grid, const FreeCells& cells,
              Workspace& workspace)
      : hierarchy(grid, start_afresh(space, cells, workspace), workspace) {}

  static Level<Real> start_afresh(const ExecutionSpace& space, const FreeCells& cells,
                                  Workspace& workspace) {
    workspace.kept.rewind();
    workspace.scratch.rewind();
    return cells.level<Real>(space, workspace.kept);
  }

  /// Returns false if the precision is too low for the hierarchy to be a good preconditioner.
  template <class Scalar>
  bool take(const ExecutionSpace& space, const StencilOperator<Scalar>& a, double scale,
            Workspace& workspace) {
    // Coarse levels serve as long as no weight has changed by over about a quarter.
    constexpr int most_drift = 32;
    constexpr bool single = std::is_same_v<Real, float>;
    constexpr double most_stiffness = std::is_same_v<Scalar, float> ? 1e6 : 1e8;
    if constexpr (single) drift += cg ? greatest_change(space, a, scale, finest()) : 0;
    if (!store_operator(space, a, scale, finest()) && single) return false;
    if (cg && drift <= most_drift) return true;
    cg.reset();
    drift = 0;
    hierarchy.coarsen(space);
    if (single && hierarchy.stiffness() > most_stiffness) return false;
    cg.emplace(space, hierarchy, workspace);
    return true;
  }

  /// How many times a step may understate the error. In a good conductor, the rounding of large
  /// residuals that cancel can hide the small flow that sets its level.
  template <class Scalar>
  [[nodiscard]] double blindness() const {
    constexpr double epsilon = std::max<double>(std::numeric_limits<Scalar>::epsilon(),
                                                std::numeric_limits<Real>::epsilon());
    return 1 + epsilon * hierarchy.stiffness() / 40;
  }

  [[nodiscard]] Level<Real>& finest() { return hierarchy.levels().front(); }
};

namespace {

/// g = D^-1 scale r
template <class Matrix, class Scalar, class Real = typename Matrix::Real>
void take_residual(const ExecutionSpace& space, const Matrix& lattice, double scale,
                   const Scalar* r, Real* g) {
  using Bits = typename Largest<Real>::Bits;
  visit_cells(
      space, "stencilcg::multigrid::take", lattice,
      KOKKOS_LAMBDA(Index n, const Cell& /*cell*/, Index offset) {
        if (Matrix::scattered) prefetch_ahead(r + offset, lattice.layout);
        const Real diagonal = lattice.diagonal[n];
        const Real value = static_cast<Real>(scale * r[offset]) / diagonal;
        g[n] = same_bits<Real>(same_bits<Bits>(value) & all_if<Bits>(diagonal > 0));
      });
}

/// x += weight (e + length p), without e if that is null. Returns this rank's largest magnitude in
/// the brackets.
template <class Matrix, class Scalar, class Real = typename Matrix::Real>
double add_correction(const ExecutionSpace& space, const Matrix& lattice, double weight,
                      const double* e, double length, const Real* p, Scalar* x) {
  return visit_cells<Largest<double>>(
             space, "stencilcg::multigrid::give", lattice,
             KOKKOS_LAMBDA(Index n, const Cell& /*cell*/, Index offset) {
               if (Matrix::scattered) prefetch_ahead(x + offset, lattice.layout);
               const double change = (e != nullptr ? e[n] : 0) + length * p[n];
               x[offset] = static_cast<Scalar>(x[offset] + weight * change);
               return Largest<double>::of(change);
             })
      .magnitude();
}

template <class Scalar>
Index field_bytes(const Extents& part) {
  return Layout::of<Scalar>(part).size() * Index{sizeof(Scalar)};
}

}  // namespace

template <class Scalar>
struct Multigrid<Scalar>::Levels {
  std::variant<InPrecision<float>, InPrecision<double>> form;

  Levels(const ExecutionSpace& space, const StencilOperator<Scalar>& a, const FreeCells& cells,
         Workspace& workspace)
      : form(std::in_place_index<0>, space, a.grid(), cells, workspace) {}

  [[nodiscard]] bool in_f32() const { return form.index() == 0; }
};

template <class Scalar>
Multigrid<Scalar>::Multigrid(const ExecutionSpace& space, const StencilOperator<Scalar>& a)
    : residual_(a.grid(), nullptr) {
  update(space, a);
}

template <class Scalar>
Multigrid<Scalar>::~Multigrid() = default;

template <class Scalar>
void Multigrid<Scalar>::update(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  const FreeCells cells(space, a);
  const Index field = field_bytes<Scalar>(a.extents());
  if (!workspace_) {
    workspace_ = std::make_unique<Workspace>(
        a.grid().ranks(), Workspace::typical_bytes(cells.nodes(), cells.compact(), field), field);
  }
  // Null until all is well again, as any step may run out of memory.
  auto levels = std::move(levels_);
  const double scale = a.coefficients().centres().normalising_scale();
  const bool reusable = levels && levels->in_f32() && std::abs(std::log2(scale / scale_)) <= 1 &&
                        cells.fit(space, std::get<0>(levels->form).finest());
  if (!reusable) {
    scale_ = scale;
    levels = std::make_unique<Levels>(space, a, cells, *workspace_);
  }
  std::get<0>(levels->form).finest().unknowns = cells.count();
  const bool suffices = std::get<0>(levels->form).take(space, a, scale_, *workspace_);
  adopt(a.grid(), std::move(levels));
  if (!suffices) take_f64(space, a);
}

template <class Scalar>
bool Multigrid<Scalar>::in_f32() const {
  return levels_->in_f32();
}

template <class Scalar>
void Multigrid<Scalar>::take_f64(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  auto levels = std::move(levels_);
  levels->form.template emplace<1>(space, a.grid(), FreeCells(space, a), *workspace_)
      .take(space, a, scale_, *workspace_);
  adopt(a.grid(), std::move(levels));
}

template <class Scalar>
void Multigrid<Scalar>::adopt(const Grid& grid, std::unique_ptr<Levels> levels) {
  double* const correction =
      std::visit([](auto& form) { return form.hierarchy.correction(); }, levels->form);
  residual_ = {grid, reinterpret_cast<Scalar*>(correction)};
  levels_ = std::move(levels);
}

template <class Scalar>
double Multigrid<Scalar>::typical_bytes(const Extents& extents, double free_share) {
  const bool compact = FreeCells::suit_compact(free_share);
  const auto nodes = compact ? static_cast<Index>(free_share * static_cast<double>(extents.cells()))
                             : LatticeShape(extents).size();
  return static_cast<double>(
      Workspace::typical_bytes(nodes, compact, field_bytes<Scalar>(extents)));
}

template <class Scalar>
double Multigrid<Scalar>::expected_bytes() const {
  return static_cast<double>(workspace_->pool.expected_bytes());
}

template <class Scalar>
double Multigrid<Scalar>::bytes() const {
  return workspace_->pool.bytes();
}

template <class Scalar>
int Multigrid<Scalar>::max_exponent() const {
  return std::numeric_limits<float>::max_exponent;
}

template <class Scalar>
double Multigrid<Scalar>::reach() const {
  return std::max(Iteration<Scalar>::reach(),
                  levels_->in_f32() ? OuterCg<float>::reach : OuterCg<double>::reach);
}

template <class Scalar>
Status Multigrid<Scalar>::run(const ExecutionSpace& space, const Goal& goal, double weight,
                              Field<Scalar>& x) {
  return std::visit(
      [&](auto& levels) {
        const auto& finest = levels.finest();
        finest.with_lattice([&](const auto& lattice) {
          take_residual(space, lattice, goal.residual_scale, residual_.data(), finest.g);
        });
        const double unit = std::abs(scale_) * levels.template blindness<Scalar>();
        double* const e = levels.hierarchy.correction();
        const auto outcome = levels.cg->run(space, goal, unit, e);
        if (outcome.status == Status::breakdown || outcome.iterations == 0) return outcome.status;
        const double change = finest.with_lattice([&](const auto& lattice) {
          return add_correction(space, lattice, weight * scale_,
                                outcome.correction.stored ? e : nullptr, outcome.correction.length,
                                finest.p, x.data());
        });
        largest_step_ = std::max(outcome.first_step, unit * x.grid().ranks().max(change));
        return outcome.status;
      },
      levels_->form);
}

template <class Scalar>
void Multigrid<Scalar>::apply(const ExecutionSpace& space, const Field<Scalar>& x,
                              Field<Scalar>& y) const {
  require_same(residual_.grid(), x.grid(), "x");
  require_same(residual_.grid(), y.grid(), "y");
  std::visit(
      [&](auto& levels) {
        const auto& finest = levels.finest();
        finest.with_lattice([&](const auto& lattice) {
          take_residual(space, lattice, 1, x.data(), finest.g);
          levels.cg->cycle().run(space, CycleKind::v);
          y.set_zero(space);
          add_correction(space, lattice, scale_, nullptr, 1, finest.u, y.data());
        });
      },
      levels_->form);
}

template <class Scalar>
IterationCost Multigrid<Scalar>::cost() const {
  const double word = levels_->in_f32() ? sizeof(float) : sizeof(double);
  const auto cells = static_cast<double>(residual_.grid().whole().cells());
  return std::visit(
      [&](auto& levels) {
        // Five products and the transfers, or three on a coarse level with six links a node.
        const bool compact = levels.finest().matrix.index() == 1;
        const double share = compact ? levels.finest().unknowns / cells : 1;
        const double coarse = levels.cg->cycle().work() - 1;
        const double weight = levels_->in_f32() ? sizeof(Bfloat) : sizeof(double);
        const double finest = 27 * word + (compact ? 41 : 29) * weight + (compact ? 96 : 16);
        return IterationCost{share * (125 + 80 * coarse),
                             share * (finest + coarse * (20 * word + 24 * weight + 80))};
      },
      levels_->form);
}

template class Multigrid<float>;
template class Multigrid<double>;

}  // namespace stencilcg::multigrid
