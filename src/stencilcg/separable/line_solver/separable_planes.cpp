#include "stencilcg/separable/line_solver/separable_planes.hpp"

#include <algorithm>
#include <cmath>

#include "stencilcg/separable/line_solver/line_elimination.hpp"
#include "stencilcg/separable/transforms/paired_product.hpp"

namespace stencilcg::separable {
namespace {

/// A CPU's thread holds whole lines, so it can transform them in place.
constexpr int plane_sets = on_gpu ? 2 : 1;

/// The longest axis of the plane whose matrices are no larger than a few fields.
Index longest_transform(const Extents& grid) {
  const auto root = static_cast<Index>(std::sqrt(static_cast<double>(grid.cells())));
  return std::min(std::max(grid.height, grid.width), 64 + root);
}

template <class Scalar>
Index checkpoint_count(const Extents& grid, Index groups) {
  const auto count = [&](bool along_i) {
    return LineElimination<Scalar, 1>::checkpoint_count(
        PlaneLines::of(Planes<Scalar>::of(grid), groups, along_i));
  };
  return std::max(count(true), count(false));
}

}  // namespace

template <class Scalar>
SeparablePlanes<Scalar>::SeparablePlanes(const ExecutionSpace& space, const Extents& grid,
                                         const Interval& groups)
    : grid_(grid),
      modes_(Modes::of<Scalar>(grid.zdim)),
      groups_(groups),
      planes_(Planes<Scalar>::of(grid)),
      checkpoints_(allocate<Table<double>>("stencilcg::fourier::checkpoints",
                                           checkpoint_count<Scalar>(grid, groups.size()))),
      storage_(allocate_zeros<Table<Scalar>>(space, "stencilcg::fourier::planes",
                                             plane_sets * planes_.size(groups.size()))) {
  planes_.data = storage_.data();
}

template <class Scalar>
double SeparablePlanes<Scalar>::bytes(const Extents& grid) {
  const Modes modes = Modes::of<Scalar>(grid.zdim);
  const Index length = longest_transform(grid);
  // While it sets up, the host has three more copies of the lines' pencil.
  const Index doubles = checkpoint_count<Scalar>(grid, modes.groups()) + modes.padded() + length +
                        12 * std::max(grid.height, grid.width);
  return BasisMatrices<Scalar>::bytes(length,
                                      matrix_shape<Scalar>(length, modes.group_size, false)) +
         static_cast<double>(plane_sets * Planes<Scalar>::size_of_all(grid)) * sizeof(Scalar) +
         static_cast<double>(doubles) * sizeof(double);
}

template <class Scalar>
double SeparablePlanes<Scalar>::transform_cost(const Pencil& pencil, const Extents& grid) {
  if (pencil.size() > longest_transform(grid)) return HUGE_VAL;
  // Too few modes for a pack leave the product without SIMD.
  const bool packed = on_gpu || Modes::of<Scalar>(grid.zdim).group_size > 1;
  const auto flops = static_cast<double>(pencil.size() * (pencil.mirrored() ? 1 : 2));
  return flops / (packed ? 30 : 8) + Eigenbasis::cost(pencil) / static_cast<double>(grid.cells());
}

template <class Scalar>
void SeparablePlanes<Scalar>::refresh(const ExecutionSpace& space, const Pencil& along_i,
                                      const Pencil& along_j, double shift,
                                      std::span<const double> mode_shifts) {
  const bool by_i = lines_along_i(along_i, along_j, grid_);
  eliminated_ = PlaneLines::of(planes_, groups_.size(), by_i);
  transformed_ = PlaneLines::of(planes_, groups_.size(), !by_i);

  const Eigenbasis basis(space, by_i ? along_j : along_i);
  std::vector<double> shifts = basis.values;
  for (double& own : shifts) own += shift;
  for (Index group = groups_.begin; group < groups_.end; ++group) {
    for (int lane = 0; lane < modes_.group_size; ++lane) {
      shifts.push_back(mode_shifts[std::min(modes_.mode(group, lane), modes_.count - 1)]);
    }
  }
  shifts_ = upload(space, shifts);

  const Pencil& line = by_i ? along_i : along_j;
  ends_ = line.periodic()   ? LineEnds::periodic
          : line.grounded() ? LineEnds::grounded
                            : LineEnds::floating;
  std::vector<PencilRow> rows{line.periodic() ? line.rows.back() : PencilRow{1, 0, 1}};
  rows.insert(rows.end(), line.rows.begin(), line.rows.end());
  rows_ = upload(space, rows);
  basis_ = {space, basis, matrix_shape<Scalar>(basis.size(), modes_.group_size, false)};
}

template <class Scalar>
template <class Lines>
void SeparablePlanes<Scalar>::transform(const ExecutionSpace& space, const Scalar* from, Scalar* to,
                                        const MatrixPair<Scalar>& matrices) const {
  modes_.with_lanes<Scalar>([&](auto lanes) {
    paired_product<decltype(lanes)::value>(space, "stencilcg::fourier::across_planes",
                                           Lines{transformed_, from, to}, matrices);
  });
}

template <class Scalar>
void SeparablePlanes<Scalar>::solve(const ExecutionSpace& space) const {
  if (groups_.size() == 0) return;
  Scalar* const points = planes_.at({0, 0, 0, 0});
  Scalar* const waves = points + (plane_sets - 1) * planes_.size(groups_.size());
  transform<TransformedLines<Scalar, true>>(space, points, waves, basis_.to_modes());
  // A GPU needs a thread for every line to keep its memory busy.
  modes_.with_lanes<Scalar>([&](auto lanes) {
    constexpr int width = on_gpu ? 1 : std::min(decltype(lanes)::value, max_lanes<double>);
    const LineElimination<Scalar, width> eliminate{eliminated_,
                                                   waves,
                                                   rows_.data() + 1,
                                                   ends_,
                                                   shifts_.data() + transformed_.length,
                                                   shifts_.data(),
                                                   checkpoints_.data()};
    using Policy =
        Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>, Kokkos::LaunchBounds<128, 4>>;
    Kokkos::parallel_for("stencilcg::fourier::eliminate", Policy(space, 0, eliminate.threads()),
                         eliminate);
  });
  transform<TransformedLines<Scalar, false>>(space, waves, points, basis_.from_modes());
}

template class SeparablePlanes<float>;
template class SeparablePlanes<double>;

}  // namespace stencilcg::separable
