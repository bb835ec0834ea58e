#pragma once

// Kokkos Kernels' operations, compiled once: its headers are too slow to include twice.

#include "stencilcg/sparse/csr.hpp"

namespace stencilcg {

/// y = alpha A x + beta y, by KokkosSparse::spmv.
template <class Value>
void spmv(const ExecutionSpace& space, double alpha, const Csr<Value>& a,
          const std::type_identity_t<Vector<const Value>>& x, double beta, const Vector<Value>& y);

template <class Value>
double dot(const ExecutionSpace& space, const Vector<Value>& x, const Vector<Value>& y);

/// y = a x + b y.
template <class Value>
void axpby(const ExecutionSpace& space, double a, const Vector<Value>& x, double b,
           const Vector<Value>& y);

/// y = d x, value by value.
template <class Value>
void multiply(const ExecutionSpace& space, const Vector<Value>& d, const Vector<Value>& x,
              const Vector<Value>& y);

}  // namespace stencilcg
