#include "stencilcg/validation/reference_cg.hpp"

#include <utility>

#include "stencilcg/sparse/kokkos_kernels/algebra.hpp"

namespace stencilcg {
namespace {

template <class Value>
Vector<Value> inverse_diagonal(const ExecutionSpace& space, const ReferenceMatrix<Value>& matrix) {
  const Csr<Value>& a = matrix.rows();
  const Diagonal diagonal(matrix.grid());
  Vector<Value> inverse("stencilcg::reference::inverse_diagonal", a.row_count());
  Kokkos::parallel_for(
      "stencilcg::reference::invert_diagonal",
      Kokkos::RangePolicy<ExecutionSpace>(space, 0, a.row_count()), KOKKOS_LAMBDA(int row) {
        for (int entry = a.offsets(row); entry < a.offsets(row + 1); ++entry) {
          if (a.indices(entry) == diagonal(row)) inverse(row) = 1 / a.values(entry);
        }
      });
  // A fixed column's centre may be zero.
  matrix.clear_fixed(space, inverse);
  return inverse;
}

}  // namespace

template <class Value>
ReferenceCg<Value>::ReferenceCg(const ExecutionSpace& space, const ReferenceMatrix<Value>& a,
                                const Vector<Value>& b, const Vector<Value>& x0, bool jacobi)
    : a_(a),
      jacobi_(jacobi),
      inverse_diagonal_(jacobi ? inverse_diagonal(space, a) : Vector<Value>()),
      x_("stencilcg::reference::x", b.size()),
      r_("stencilcg::reference::r", b.size()),
      p_("stencilcg::reference::p", b.size()),
      w_("stencilcg::reference::w", b.size()) {
  Kokkos::deep_copy(space, x_, x0);
  Kokkos::deep_copy(space, r_, b);
  a_.apply(space, x_, w_);
  axpby(space, -1, w_, 1, r_);
  a_.clear_fixed(space, r_);
  r_r_ = inner(space, r_, r_);
}

template <class Value>
void ReferenceCg<Value>::step(const ExecutionSpace& space) {
  // z is dead by the time that w is needed, so they share a vector.
  const Vector<Value>& z = jacobi_ ? w_ : r_;
  if (jacobi_) multiply(space, inverse_diagonal_, r_, z);
  const double previous_rho = std::exchange(rho_, jacobi_ ? inner(space, r_, z) : r_r_);
  axpby(space, 1, z, previous_rho == 0 ? 0 : rho_ / previous_rho, p_);

  a_.apply(space, p_, w_);
  const double p_w = inner(space, p_, w_);
  if (p_w == 0) return;
  const double alpha = rho_ / p_w;
  axpby(space, alpha, p_, 1, x_);
  axpby(space, -alpha, w_, 1, r_);
  r_r_ = inner(space, r_, r_);
}

template <class Value>
double ReferenceCg<Value>::inner(const ExecutionSpace& space, const Vector<Value>& x,
                                 const Vector<Value>& y) const {
  return a_.grid().ranks().sum(dot(space, x, y));
}

template class ReferenceCg<float>;
template class ReferenceCg<double>;

}  // namespace stencilcg
