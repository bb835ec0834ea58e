#pragma once

#include "stencilcg/validation/reference_matrix.hpp"

namespace stencilcg {

/// The textbook's conjugate gradients on KokkosSparse and KokkosBlas, an iteration at a time.
template <class Value>
class ReferenceCg {
 public:
  /// The most vectors that it allocates.
  static constexpr int vector_count = 5;

  /// Starts from a copy of `x0`, plain or with Jacobi's preconditioner.
  ReferenceCg(const ExecutionSpace& space, const ReferenceMatrix<Value>& a, const Vector<Value>& b,
              const Vector<Value>& x0, bool jacobi = false);

  /// Does one iteration, or leaves x alone if the residual has vanished.
  void step(const ExecutionSpace& space);

  [[nodiscard]] const Vector<Value>& x() const { return x_; }
  [[nodiscard]] const Vector<Value>& residual() const { return r_; }

  /// The iteration's own |r|.
  [[nodiscard]] double residual_norm() const { return std::sqrt(r_r_); }

 private:
  [[nodiscard]] double inner(const ExecutionSpace& space, const Vector<Value>& x,
                             const Vector<Value>& y) const;

  ReferenceMatrix<Value> a_;
  bool jacobi_;
  Vector<Value> inverse_diagonal_;  ///< empty without Jacobi
  Vector<Value> x_;
  Vector<Value> r_;
  Vector<Value> p_;
  Vector<Value> w_;
  double r_r_ = 0;
  double rho_ = 0;
};

}  // namespace stencilcg
