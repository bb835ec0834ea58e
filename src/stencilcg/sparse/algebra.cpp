#include "stencilcg/sparse/algebra.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

namespace stencilcg {

template <class Value>
void spmv(const ExecutionSpace& space, double alpha, const Csr<Value>& a,
          const std::type_identity_t<Vector<const Value>>& x, double beta, const Vector<Value>& y) {
  using Matrix =
      KokkosSparse::CrsMatrix<Value, int, typename Vector<Value>::device_type, void, int>;
  const Matrix matrix("stencilcg::csr", a.row_count(), a.column_count,
                      static_cast<int>(a.values.size()), a.values, a.offsets, a.indices);
  call_kokkos_kernels(space, [&](const auto&... on) {
    KokkosSparse::spmv(on..., "N", static_cast<Value>(alpha), matrix, x, static_cast<Value>(beta),
                       y);
  });
}

template <class Value>
double dot(const ExecutionSpace& space, const Vector<Value>& x, const Vector<Value>& y) {
  double result = 0;
  call_kokkos_kernels(space, [&](const auto&... on) { result = KokkosBlas::dot(on..., x, y); });
  return result;
}

template <class Value>
void axpby(const ExecutionSpace& space, double a, const Vector<Value>& x, double b,
           const Vector<Value>& y) {
  call_kokkos_kernels(space, [&](const auto&... on) {
    KokkosBlas::axpby(on..., static_cast<Value>(a), x, static_cast<Value>(b), y);
  });
}

template <class Value>
void multiply(const ExecutionSpace& space, const Vector<Value>& d, const Vector<Value>& x,
              const Vector<Value>& y) {
  call_kokkos_kernels(
      space, [&](const auto&... on) { KokkosBlas::mult(on..., Value{0}, y, Value{1}, d, x); });
}

template void spmv(const ExecutionSpace&, double, const Csr<float>&, const Vector<const float>&,
                   double, const Vector<float>&);
template void spmv(const ExecutionSpace&, double, const Csr<double>&, const Vector<const double>&,
                   double, const Vector<double>&);
template double dot(const ExecutionSpace&, const Vector<float>&, const Vector<float>&);
template double dot(const ExecutionSpace&, const Vector<double>&, const Vector<double>&);
template void axpby(const ExecutionSpace&, double, const Vector<float>&, double,
                    const Vector<float>&);
template void axpby(const ExecutionSpace&, double, const Vector<double>&, double,
                    const Vector<double>&);
template void multiply(const ExecutionSpace&, const Vector<float>&, const Vector<float>&,
                       const Vector<float>&);
template void multiply(const ExecutionSpace&, const Vector<double>&, const Vector<double>&,
                       const Vector<double>&);

}  // namespace stencilcg
