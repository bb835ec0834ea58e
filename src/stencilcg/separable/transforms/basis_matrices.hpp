#pragma once

#include "stencilcg/runtime/tables.hpp"
#include "stencilcg/separable/factors/eigenbasis.hpp"
#include "stencilcg/separable/transforms/matrix_pair.hpp"

namespace stencilcg::separable {

/// An eigenbasis V as the matrices of two paired products.
template <class Scalar>
class BasisMatrices {
 public:
  BasisMatrices() = default;
  /// `shape` is that for a basis that folds.
  BasisMatrices(const ExecutionSpace& space, const Eigenbasis& basis, MatrixPair<Scalar> shape);

  /// The most memory that they take.
  static double bytes(Index length, MatrixPair<Scalar> shape) {
    shape.crossed = true;
    return 2 * static_cast<double>(shape.size()) * sizeof(Scalar) +
           static_cast<double>(length * length) * sizeof(double);
  }

  /// V^T, for folded cells.
  [[nodiscard]] const MatrixPair<Scalar>& to_modes() const { return to_modes_; }
  /// V, whose results are yet to be unfolded.
  [[nodiscard]] const MatrixPair<Scalar>& from_modes() const { return from_modes_; }

 private:
  Table<Wave> waves_;
  Table<double> entries_;
  Table<Scalar> storage_;
  MatrixPair<Scalar> to_modes_{};
  MatrixPair<Scalar> from_modes_{};
};

}  // namespace stencilcg::separable
