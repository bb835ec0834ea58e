#pragma once

// Kokkos Kernels' operations, compiled once: its headers are too slow to include twice. This
// folder is a unit of its own that depends on little, so that it is seldom compiled again.

#include "stencilcg/sparse/arrays.hpp"

namespace stencilcg {

/// y = alpha A x + beta y, by KokkosSparse::spmv.
template <class Value>
void spmv(const ExecutionSpace& space, double alpha, const Csr<Value>& a,
          const std::type_identity_t<Vector<const Value>>& x, double beta, const Vector<Value>& y);

/// Y = A X for `count` vectors at once, whose values alternate in memory. On a GPU, whose threads
/// would each walk a row of them and so not coalesce, `count` must be 1.
void spmv_interleaved(const ExecutionSpace& space, const Csr<double>& a, Index count,
                      const Vector<double>& x, const Vector<double>& y);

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
