#include "stencilcg/separable/fourier_iteration.hpp"

#include <cmath>

#include "stencilcg/grid/cell_view.hpp"
#include "stencilcg/input_error.hpp"
#include "stencilcg/runtime/allocation.hpp"
#include "stencilcg/separable/costs.hpp"

namespace stencilcg {
namespace {

/// The same cells with i and k exchanged.
template <class Scalar>
CellView<Scalar> transposed(const CellView<Scalar>& cells) {
  return CellView<Scalar>(cells.data(),
                          Kokkos::LayoutStride(cells.extent(2), cells.stride(2), cells.extent(1),
                                               cells.stride(1), cells.extent(0), cells.stride(0)));
}

/// Returns the grid.
template <class Scalar>
const Grid& require_separable(const StencilOperator<Scalar>& a,
                              const separable::Structure& structure) {
  // One rank would get the only plane.
  if (a.extents().zdim == 1) {
    require_one_rank(a.grid().ranks(), "preconditioner fourier with zdim = 1");
  }
  if (!structure.sum) {
    throw InputError(
        "preconditioner fourier needs the same stencil in every column, or a medium that is "
        "uniform or in layers, and no fixed cells; take auto");
  }
  if (!separable::fourier_applies(a, structure)) {
    throw InputError(
        "preconditioner fourier cannot transform two axes of this medium: they are too long for "
        "the grid, too uneven, or laminated along k on several ranks; take auto");
  }
  return a.grid();
}

}  // namespace

template <class Scalar>
FourierIteration<Scalar>::FourierIteration(const ExecutionSpace& space,
                                           const StencilOperator<Scalar>& a,
                                           const separable::Structure& structure)
    : residual_storage_(allocate<decltype(residual_storage_)>(
          "stencilcg::fourier::residual", Layout::of<Scalar>(a.extents()).size())),
      residual_(require_separable(a, structure), residual_storage_.data()),
      turned_(separable::fourier_turns<Scalar>(a.grid(), *structure.sum)
                  ? std::make_optional<Field<Scalar>>(space, "stencilcg::fourier::turned",
                                                      separable::turned(a.extents()))
                  : std::nullopt),
      transposition_(a.grid().ranks().alone()
                         ? std::nullopt
                         : std::make_optional<separable::Transposition<Scalar>>(space, a.grid())),
      planes_(space, solved_grid().whole(),
              separable::groups_of_rank(
                  separable::Modes::of<Scalar>(solved_grid().whole().zdim).groups(),
                  a.grid().ranks().rank(), a.grid().ranks().size())) {
  diagonalise(space, *structure.sum, a.coefficients().centres());
}

template <class Scalar>
void FourierIteration<Scalar>::diagonalise(const ExecutionSpace& space,
                                           const separable::KroneckerSum& given,
                                           const CentreRange& centres) {
  const separable::KroneckerSum sum = as_solved(given);
  definite_ = !sum.indefinite;
  inverse_norm_ = sum.inverse_norm;
  if (!definite_) return;
  unit_ = std::abs(centres.normalising_scale());
  const auto& [along_i, along_j, along_k] = sum.axes;
  const separable::Eigenbasis basis(space, along_k.scaled(unit_));
  transform_ = separable::TransformChoice(solved_grid().local()).make<Scalar>(space, basis);
  planes_.refresh(space, along_i.scaled(unit_), along_j.scaled(unit_), unit_ * sum.shift,
                  basis.values);
  flops_ = 2 * (separable::TransformChoice(solved_grid().whole()).flops() * (basis.folds ? 1 : 2) +
                planes_.flops());
}

template <class Scalar>
bool FourierIteration<Scalar>::refactor(const ExecutionSpace& space,
                                        const StencilOperator<Scalar>& a,
                                        const separable::Structure& structure,
                                        const SpectralEstimate& /*estimate*/) {
  if (!structure.sum ||
      !separable::fourier_takes<Scalar>(solved_grid().whole(), as_solved(*structure.sum))) {
    return false;
  }
  diagonalise(space, *structure.sum, a.coefficients().centres());
  return true;
}

template <class Scalar>
double FourierIteration<Scalar>::bytes(const Extents& extents, int ranks, bool may_turn) {
  if (extents.columns() == 0) return 0;
  return separable::TransformChoice(extents).bytes() +
         separable::SeparablePlanes<Scalar>::bytes(extents) + Field<Scalar>::bytes(extents) +
         (ranks > 1  ? separable::Transposition<Scalar>::bytes(extents)
          : may_turn ? Field<Scalar>::bytes(extents)
                     : 0);
}

template <class Scalar>
Status FourierIteration<Scalar>::add_solution(const ExecutionSpace& space, const Goal& goal,
                                              const Field<Scalar>& r, double weight,
                                              Field<Scalar>& x, bool x_is_zero) {
  if (!definite_) return Status::indefinite;
  if (!turned_) {
    solve(space, goal, r, weight, x, x_is_zero);
    return Status::converged;
  }
  const auto cells = turned_->cells();
  goal.timed(space, "transform", [&] { copy_cells<Scalar>(space, transposed(r.cells()), cells); });
  solve(space, goal, *turned_, weight, *turned_, true);
  goal.timed(space, "transform", [&] {
    copy_cells<Scalar>(space, transposed(cells), (x_is_zero ? x : residual_).cells());
    if (!x_is_zero) axpby(space, 1, residual_, 1, x);
  });
  return Status::converged;
}

template <class Scalar>
void FourierIteration<Scalar>::solve(const ExecutionSpace& space, const Goal& goal,
                                     const Field<Scalar>& r, double weight, Field<Scalar>& x,
                                     bool x_is_zero) {
  const separable::Planes<Scalar>& parts =
      transposition_ ? transposition_->parts() : planes_.planes();
  goal.timed(space, "transform", [&] {
    if (transform_) transform_->to_modes(space, r, parts);
  });
  goal.timed(space, "planes", [&] {
    if (transposition_) transposition_->to_whole(space, planes_.planes());
    planes_.solve(space);
    if (transposition_) transposition_->to_parts(space, planes_.planes());
  });
  goal.timed(space, "transform", [&] {
    if (transform_) transform_->add_from_modes(space, parts, weight * unit_, x, x_is_zero);
  });
}

template <class Scalar>
IterationCost FourierIteration<Scalar>::cost() const {
  return {flops_ + 8, 12 * sizeof(Scalar)};
}

template class FourierIteration<float>;
template class FourierIteration<double>;

}  // namespace stencilcg
