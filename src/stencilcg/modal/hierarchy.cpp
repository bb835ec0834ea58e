#include "stencilcg/modal/hierarchy.hpp"

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/modal/coarsening.hpp"

namespace stencilcg::modal {
namespace {

template <class Scalar>
Index fine_points(const CoarseLevel<Scalar>& level) {
  return Index{level.to_finer.along_i.fine} * level.to_finer.along_j.fine;
}

template <class Scalar>
Index coarse_points(const CoarseLevel<Scalar>& level) {
  return Index{level.to_finer.along_i.coarse()} * level.to_finer.along_j.coarse();
}

/// The sizes of the levels. Point smoothing evens out errors only along strong couplings, so only
/// those axes are halved; halving one divides its strength by four.
template <class Scalar>
std::vector<CoarseLevel<Scalar>> plan_levels(const Extents& grid, const Survey& survey) {
  constexpr double much_weaker = 1.0 / 3;
  std::vector<CoarseLevel<Scalar>> levels;
  double along_i = survey.strength_i;
  double along_j = survey.strength_j;
  for (auto height = static_cast<int>(grid.height), width = static_cast<int>(grid.width);
       height > 1 || width > 1;) {
    const Axis i{height, height > 1 && (width == 1 || !(along_i < much_weaker * along_j))};
    const Axis j{width, width > 1 && (height == 1 || !(along_j < much_weaker * along_i))};
    levels.push_back({{i, j, nullptr}, nullptr});
    if (i.halved) along_i /= 4;
    if (j.halved) along_j /= 4;
    height = i.coarse();
    width = j.coarse();
  }
  return levels;
}

template <class Scalar, class Boxes>
void coarsen(const ExecutionSpace& space, const Boxes& fine, const CoarseLevel<Scalar>& level) {
  Kokkos::parallel_for("stencilcg::modal::weights", RangePolicy(space, 0, fine_points(level)),
                       FindWeights<Scalar, Boxes>{fine, level.to_finer});
  Kokkos::parallel_for("stencilcg::modal::galerkin", RangePolicy(space, 0, coarse_points(level)),
                       GalerkinProduct<Scalar, Boxes>{fine, level});
}

template <class Scalar>
bool all_have_sign(const ExecutionSpace& space, const Box<Scalar>* boxes, Index count, int sign) {
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "stencilcg::modal::check_diagonals", RangePolicy(space, 0, count),
      KOKKOS_LAMBDA(Index n, Index & partial) {
        partial += static_cast<Scalar>(sign) * boxes[n].couplings[1][1] > 0 ? 0 : 1;
      },
      wrong);
  return wrong == 0;
}

}  // namespace

template <class Scalar>
Hierarchy<Scalar>::Hierarchy(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                             const Survey& survey)
    : levels_(plan_levels<Scalar>(a.extents(), survey)) {
  Index weight_count = 0;
  Index box_count = 0;
  for (const auto& level : levels_) {
    weight_count += fine_points(level);
    box_count += coarse_points(level);
  }
  weights_ = allocate<decltype(weights_)>("stencilcg::modal::weights", weight_count);
  boxes_ = allocate<decltype(boxes_)>("stencilcg::modal::boxes", box_count);

  const CoarseLevel<Scalar>* finer = nullptr;
  for (auto& level : levels_) {
    if (finer == nullptr) {
      level.to_finer.weights = weights_.data();
      level.boxes = boxes_.data();
      coarsen(space, FineBoxes<Scalar>{a.columns().data(), a.extents(), survey.weakest_cosine},
              level);
    } else {
      level.to_finer.weights = finer->to_finer.weights + fine_points(*finer);
      level.boxes = finer->boxes + coarse_points(*finer);
      coarsen(space, StoredBoxes<Scalar>{finer->boxes, level.to_finer.along_j.fine}, level);
    }
    finer = &level;
  }
  definite_ = std::isfinite(survey.dominance) &&
              all_have_sign(space, boxes_.data(), box_count, a.centres().sign());
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace stencilcg::modal
