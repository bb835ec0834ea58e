#include "stencilcg/sparse/kokkos_kernels/algebra.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosSparse_CrsMatrix.hpp>

// Kokkos Kernels 3.4 copies a member that it never sets, in a transposed product that never runs.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <KokkosSparse_spmv.hpp>
#pragma GCC diagnostic pop

namespace stencilcg {
namespace {

using Device = Vector<int>::device_type;

template <class Value>
KokkosSparse::CrsMatrix<Value, int, Device, void, int> as_crs_matrix(const Csr<Value>& a) {
  return {"stencilcg::csr", a.row_count(), a.column_count, static_cast<int>(a.values.size()),
          a.values,         a.offsets,     a.indices};
}

}  // namespace

template <class Value>
void spmv(const ExecutionSpace& space, double alpha, const Csr<Value>& a,
          const std::type_identity_t<Vector<const Value>>& x, double beta, const Vector<Value>& y) {
  const auto matrix = as_crs_matrix(a);
  call_kokkos_kernels(space, [&](const auto&... on) {
    KokkosSparse::spmv(on..., "N", static_cast<Value>(alpha), matrix, x, static_cast<Value>(beta),
                       y);
  });
}

void spmv_interleaved(const ExecutionSpace& space, const Csr<double>& a,
                      [[maybe_unused]] Index count, const Vector<double>& x,
                      const Vector<double>& y) {
#ifdef STENCILCG_GPU
  spmv(space, 1, a, x, 0, y);
#else
  using Vectors = Kokkos::View<double**, Kokkos::LayoutRight, Device, Kokkos::MemoryUnmanaged>;
  const auto matrix = as_crs_matrix(a);
  const Vectors from(x.data(), a.column_count, count);
  const Vectors to(y.data(), a.row_count(), count);
  call_kokkos_kernels(space, [&](const auto&... on) {
    KokkosSparse::spmv(on..., "N", 1.0, matrix, from, 0.0, to);
  });
#endif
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
