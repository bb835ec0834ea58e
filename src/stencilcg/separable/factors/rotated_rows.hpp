#pragma once

#include "stencilcg/runtime/tables.hpp"
#include "stencilcg/separable/factors/symmetric_eigen.hpp"

namespace stencilcg::separable {

/// A matrix whose neighbouring rows are rotated in sweeps. The columns do not depend on each other,
/// so the rotations are collected, and the back end applies many at once.
class RotatedRows {
 public:
  RotatedRows(const ExecutionSpace& space, const SquareMatrix& matrix);

  /// The next rotation is that of this row and the one after it.
  void begin_sweep(Index row);
  /// Rows x and y become c x + s y and c y - s x. The next rotation is one row on.
  void rotate_next(double c, double s) {
    rotations_.push_back({c, s});
    ++sweeps_.back().length;
  }

  [[nodiscard]] SquareMatrix result();

  struct Givens {
    double c, s;
  };
  struct Sweep {
    int row, length;
  };

 private:
  void apply_collected();

  ExecutionSpace space_;
  Index size_, pitch_;
  Table<double> entries_;
  std::vector<Sweep> sweeps_;
  std::vector<Givens> rotations_;
};

}  // namespace stencilcg::separable
