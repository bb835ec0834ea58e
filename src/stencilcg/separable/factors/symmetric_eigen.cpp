#include "stencilcg/separable/factors/symmetric_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace stencilcg::separable {
namespace {

/// The Givens rotation that takes (x, y) to (length, 0).
struct Rotation {
  double length, c, s;

  Rotation(double x, double y)
      : length(std::sqrt(x * x + y * y)),
        c(length == 0 ? 1 : x / length),
        s(length == 0 ? 0 : y / length) {}

  void apply(double& x, double& y) const {
    const double rotated = c * x + s * y;
    y = c * y - s * x;
    x = rotated;
  }

  void apply_to_rows(SquareMatrix& matrix, Index first, Index second) const {
    const Rotation copy = *this;  // which the stores cannot alias
    double* const x = &matrix(first, 0);
    double* const y = &matrix(second, 0);
    for (Index n = 0, size = matrix.size(); n < size; ++n) copy.apply(x[n], y[n]);
  }
};

/// Keeps the squares in a rotation in range.
void normalise(SquareMatrix& matrix) {
  double* const first = &matrix(0, 0);
  double* const end = first + matrix.size() * matrix.size();
  const auto [least, greatest] = std::minmax_element(first, end);
  const double size = std::max(-*least, *greatest);
  if (size > 0) std::for_each(first, end, [size](double& entry) { entry /= size; });
}

void make_tridiagonal(SquareMatrix& matrix, SquareMatrix& basis) {
  for (Index column = 0, next = 1; next < matrix.size(); ++column, ++next) {
    for (Index row = next + 1; row < matrix.size(); ++row) {
      if (matrix(column, row) == 0) continue;
      const Rotation rotation(matrix(column, next), matrix(column, row));
      rotation.apply_to_rows(matrix, next, row);
      rotation.apply_to_rows(basis, next, row);
      for (Index n = column; n < matrix.size(); ++n)
        rotation.apply(matrix(n, next), matrix(n, row));
    }
  }
}

/// One step on the unreduced block from `first` to `last` of the upper triangle.
void chase_bulge(SquareMatrix& t, Index first, Index last, SquareMatrix& basis) {
  const double half_gap = (t(last - 1, last - 1) - t(last, last)) / 2;
  const double corner = t(last - 1, last);
  const double shift =
      t(last, last) -
      corner * corner / (half_gap + std::copysign(std::hypot(half_gap, corner), half_gap));
  double pivot = t(first, first) - shift;
  double bulge = t(first, first + 1);
  for (Index n = first; n < last; ++n) {
    const Rotation rotation(pivot, bulge);
    if (n > first) t(n - 1, n) = rotation.length;
    double lower = t(n, n + 1);
    rotation.apply(t(n, n), lower);
    rotation.apply(t(n, n + 1), t(n + 1, n + 1));
    rotation.apply(t(n, n), t(n, n + 1));
    rotation.apply(lower, t(n + 1, n + 1));
    pivot = t(n, n + 1);
    bulge = 0;
    if (n + 1 < last) rotation.apply(bulge, t(n + 1, n + 2));
    rotation.apply_to_rows(basis, n, n + 1);
  }
}

}  // namespace

SquareMatrix eigenvectors(SquareMatrix matrix) {
  SquareMatrix basis(matrix.size());
  if (matrix.size() == 0) return basis;
  for (Index n = 0; n < basis.size(); ++n) basis(n, n) = 1;
  normalise(matrix);
  make_tridiagonal(matrix, basis);
  const auto coupled_to_previous = [&](Index n) {
    return n > 0 && std::abs(matrix(n - 1, n)) > std::numeric_limits<double>::epsilon();
  };
  for (Index last = matrix.size() - 1; last > 0; --last) {
    while (coupled_to_previous(last)) {
      Index first = last - 1;
      while (coupled_to_previous(first)) --first;
      chase_bulge(matrix, first, last, basis);
    }
  }
  return basis;
}

}  // namespace stencilcg::separable
