#include "stencilcg/separable/factors/rotated_rows.hpp"

#include "stencilcg/kernels/loop_hints.hpp"

namespace stencilcg::separable {
namespace {

/// Takes a few columns through all sweeps.
struct RotateColumns {
  static constexpr int width = on_gpu ? 1 : 16;
  /// The rotations whose loads a GPU has under way together.
  static constexpr int batch = on_gpu ? 16 : 1;

  const RotatedRows::Sweep* sweeps;
  Index sweep_count;
  const RotatedRows::Givens* rotations;
  double* entries;
  Index pitch;

  KOKKOS_FUNCTION void operator()(Index strip) const {
    const RotatedRows::Givens* next = rotations;
    for (Index n = 0; n < sweep_count; next += sweeps[n++].length) {
      sweep(next, sweeps[n].length, entries + sweeps[n].row * pitch + strip * width);
    }
  }

  STENCILCG_INLINE void sweep(const RotatedRows::Givens* own, int length, double* rows) const {
    double x[width];
    for (int column = 0; column < width; ++column) x[column] = rows[column];
    for (int first = 0; first < length; first += batch) {
      RotatedRows::Givens by[batch];
      double y[batch][width];
      STENCILCG_UNROLL
      for (int n = 0; n < batch; ++n) {
        const int step = first + n < length ? first + n : first;
        by[n] = own[step];
        for (int column = 0; column < width; ++column)
          y[n][column] = rows[(step + 1) * pitch + column];
      }
      STENCILCG_UNROLL
      for (int n = 0; n < batch; ++n) {
        if (first + n >= length) break;
        for (int column = 0; column < width; ++column) {
          rows[(first + n) * pitch + column] = by[n].c * x[column] + by[n].s * y[n][column];
          x[column] = by[n].c * y[n][column] - by[n].s * x[column];
        }
      }
    }
    for (int column = 0; column < width; ++column) rows[length * pitch + column] = x[column];
  }
};

}  // namespace

RotatedRows::RotatedRows(const ExecutionSpace& space, const SquareMatrix& matrix)
    : space_(space), size_(matrix.size()), pitch_(round_up(size_, 32) + 16) {
  std::vector<double> padded(size_ * pitch_);
  for (Index row = 0; row < size_; ++row) {
    for (Index column = 0; column < size_; ++column)
      padded[row * pitch_ + column] = matrix(row, column);
  }
  entries_ = upload(space, padded);
}

void RotatedRows::begin_sweep(Index row) {
  constexpr std::size_t most_rotations = 1U << 17U;
  if (rotations_.size() > most_rotations) apply_collected();
  sweeps_.push_back({static_cast<int>(row), 0});
}

void RotatedRows::apply_collected() {
  const auto sweeps = upload(space_, sweeps_);
  const auto rotations = upload(space_, rotations_);
  // On a GPU, a warp to a block spreads the few threads over its multiprocessors.
  using Policy = Kokkos::RangePolicy<ExecutionSpace, Kokkos::LaunchBounds<32, 1>>;
  Kokkos::parallel_for(
      "stencilcg::separable::rotate", Policy(space_, 0, divide_up(size_, RotateColumns::width)),
      RotateColumns{sweeps.data(), std::ssize(sweeps_), rotations.data(), entries_.data(), pitch_});
  fence(space_, "stencilcg::separable::rotate");
  sweeps_.clear();
  rotations_.clear();
}

SquareMatrix RotatedRows::result() {
  apply_collected();
  const std::vector<double> padded = download(space_, entries_);
  SquareMatrix matrix(size_);
  for (Index row = 0; row < size_; ++row)
    std::copy_n(&padded[row * pitch_], size_, &matrix(row, 0));
  return matrix;
}

}  // namespace stencilcg::separable
