#pragma once

#include <vector>

#include "stencilcg/extents.hpp"

namespace stencilcg::separable {

/// A square matrix on the host, in row-major order.
class SquareMatrix {
 public:
  explicit SquareMatrix(Index size) : size_(size), entries_(size * size) {}

  [[nodiscard]] Index size() const { return size_; }
  double& operator()(Index row, Index column) { return entries_[row * size_ + column]; }
  double operator()(Index row, Index column) const { return entries_[row * size_ + column]; }

 private:
  Index size_;
  std::vector<double> entries_;
};

/// The orthonormal eigenvectors of a finite symmetric matrix, as rows in no order. Rotations make
/// it tridiagonal, if it is not, and the implicit QR algorithm with Wilkinson's shift follows
/// (Golub and Van Loan, Matrix Computations, section 8.3). LAPACK would take longer to load than
/// this to run.
SquareMatrix eigenvectors(SquareMatrix matrix);

}  // namespace stencilcg::separable
