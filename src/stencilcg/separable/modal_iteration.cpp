#include "stencilcg/separable/modal_iteration.hpp"

#include <algorithm>
#include <cmath>

#include "stencilcg/grid/ghosts.hpp"
#include "stencilcg/runtime/allocation.hpp"
#include "stencilcg/separable/costs.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
Index storage_size(const Extents& extents) {
  const Index planes = separable::Planes<Scalar>::size_of_all(extents);
  return planes + std::max(planes, Layout::of<Scalar>(extents).size());
}

}  // namespace

template <class Scalar>
ModalIteration<Scalar>::ModalIteration(const ExecutionSpace& space,
                                       const StencilOperator<Scalar>& a,
                                       const separable::Structure& structure,
                                       const SpectralEstimate& estimate, double rtol)
    : modes_(separable::Modes::of<Scalar>(a.extents().zdim)),
      problems_(diagonalise(space, a, structure, estimate)),
      shifts_("stencilcg::modal::shifts", modes_),
      relaxation_(space, a.grid(), problems_),
      cg_(space, a.grid(), problems_.estimate, relaxation_.groups_left(rtol)),
      planes_(allocate_zeros<decltype(planes_)>(space, "stencilcg::modal::planes",
                                                storage_size<Scalar>(a.extents()))),
      residual_(a.grid(), planes_.data() + separable::Planes<Scalar>::size_of_all(a.extents())) {
  set_up_planes(space);
}

template <class Scalar>
separable::PlaneProblems<Scalar> ModalIteration<Scalar>::diagonalise(
    const ExecutionSpace& space, const StencilOperator<Scalar>& a,
    const separable::Structure& structure, const SpectralEstimate& estimate) {
  if (!separable::modal_applies(a, structure)) {
    throw InputError(
        "preconditioner modal needs coefficients that are one plane times a profile along k, with "
        "no periodic sides, and columns that are neither too long for their number nor too uneven; "
        "take auto");
  }
  const auto& layers = structure.layers;
  const separable::Eigenbasis basis(
      space, layers ? *layers : separable::Pencil::dirichlet(modes_.count, 1));
  transform_ = separable::TransformChoice(a.extents()).make<Scalar>(space, basis);
  folds_ = basis.folds;
  if (!layers) return separable::PlaneProblems<Scalar>::of_columns(a, estimate);
  if (!plane_stencils_) {
    plane_stencils_.emplace(space, "stencilcg::modal::stencils", a.grid().part(),
                            TableForm::records, a.coefficients().centres());
  }
  return separable::PlaneProblems<Scalar>::of_layers(space, a, *layers, basis, *plane_stencils_);
}

template <class Scalar>
bool ModalIteration<Scalar>::set_up_planes(const ExecutionSpace& space) {
  shifts_.fill(space, 0, [&](Index mode) { return problems_.shifts[mode]; });
  return cg_.refresh(space, problems_);
}

template <class Scalar>
bool ModalIteration<Scalar>::refactor(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                      const separable::Structure& structure,
                                      const SpectralEstimate& estimate) {
  if (!separable::modal_applies(a, structure)) return false;
  problems_ = diagonalise(space, a, structure, estimate);
  relaxation_.refresh(space, problems_);
  return set_up_planes(space);
}

template <class Scalar>
double ModalIteration<Scalar>::bytes(const Extents& extents) {
  if (extents.columns() == 0) return 0;
  const double transform = separable::TransformChoice(extents).bytes();
  const Index partial_sums = separable::Planes<Scalar>::size_of_all(extents) / 4;  // at most
  return transform + separable::ModeCg<Scalar>::bytes(extents) +
         static_cast<double>(storage_size<Scalar>(extents) + partial_sums) * sizeof(Scalar);
}

/// Halfway between the sizes that suit r.r and those that suit r.u, so that these and u itself stay
/// in range whatever the size of A.
template <class Scalar>
double ModalIteration<Scalar>::residual_size() const {
  const CentreRange& centres = problems_.columns.coefficients().centres();
  return std::ldexp(1.0, (std::ilogb(centres.min) + std::ilogb(centres.max)) / 8);
}

template <class Scalar>
Status ModalIteration<Scalar>::add_solution(const ExecutionSpace& space, const Goal& goal,
                                            const Field<Scalar>& r, double weight, Field<Scalar>& x,
                                            bool x_is_zero) {
  if (!cg_.definite()) return Status::indefinite;
  auto u = separable::Planes<Scalar>::of(problems_.columns.grid());
  auto f = u;
  f.data = planes_.data();
  u.data = residual_.data();
  const separable::FineEquations<Scalar> equations{
      {problems_.columns.coefficients().columns().table(), shifts_.constants()}, u, f};
  const double mode_goal =
      goal.residual_norm * goal.residual_norm / static_cast<double>(modes_.count);

  std::vector<double> squares;
  typename separable::ModeCg<Scalar>::Outcome outcome;
  goal.timed(space, "transform", [&] {
    if (transform_) transform_->to_modes(space, r, f.local());
    // The ghosts of u lie among the cells of r.
    clear_ghosts(space, u.columns(static_cast<int>(modes_.groups())), u.part());
  });
  goal.timed(space, "relax", [&] { squares = relaxation_.run(space, equations, mode_goal); });
  goal.timed(space, "multigrid", [&] { outcome = cg_.run(space, equations, squares, goal); });
  if (outcome.squares.empty()) return outcome.status;
  goal.timed(space, "transform", [&] {
    if (transform_) transform_->add_from_modes(space, u.local(), weight, x, x_is_zero);
  });

  ++runs_;
  iterations_ += std::ssize(outcome.squares);
  bool go_on = true;
  for (const double square : outcome.squares) go_on = goal.record(std::sqrt(square)) && go_on;
  return go_on ? outcome.status : Status::interrupted;
}

template <class Scalar>
IterationCost ModalIteration<Scalar>::cost() const {
  if (iterations_ == 0) return {0, 0};
  const auto runs = static_cast<double>(runs_);
  const auto groups = static_cast<double>(modes_.groups());
  const double sweeps = static_cast<double>(relaxation_.sweeps_done()) / groups;
  const double cycles = static_cast<double>(cg_.iterations_done()) / groups;
  // A run has two transforms and two norms.
  const double transform =
      separable::TransformChoice(problems_.columns.extents()).flops() * (folds_ ? 1 : 2);
  const double flops = runs * (2 * transform + 13) + 15 * sweeps + 55 * cycles;
  const double words = 9 * runs + 4 * sweeps + 17 * cycles;
  return {flops / static_cast<double>(iterations_),
          words * sizeof(Scalar) / static_cast<double>(iterations_)};
}

template class ModalIteration<float>;
template class ModalIteration<double>;

}  // namespace stencilcg
