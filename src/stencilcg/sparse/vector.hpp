#pragma once

#include "stencilcg/grid/field.hpp"
#include "stencilcg/sparse/box.hpp"

namespace stencilcg {

/// Contiguous values in the back end's memory, as Kokkos Kernels takes them.
template <class Value>
using Vector =
    Kokkos::View<Value*, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, MemorySpace>>;

/// The first `count` values of `vector`, shared with it.
template <class Value>
Vector<Value> head(const Vector<Value>& vector, int count) {
  return Kokkos::subview(vector, Kokkos::pair<int, int>(0, count));
}

/// Writes `scale` times the cells of `box` to the start of `room`, and returns that part.
template <class Value, class Scalar>
Vector<Value> gather(const ExecutionSpace& space, const Field<Scalar>& field, const Box& box,
                     const Vector<Value>& room, double scale = 1) {
  const auto cells = field.cells();
  for_each_segment(
      space, "stencilcg::gather", box, KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        const Scalar* const from = &cells(i, j, k.begin);
        Value* const to = &room(box.number(i, j, k.begin));
        for (Index n = 0; n < k.size(); ++n) to[n] = static_cast<Value>(scale * from[n]);
      });
  return head(room, box.cells());
}

/// A new vector of `scale` times all the cells of a field, in row-major order.
template <class Value, class Scalar>
Vector<Value> to_vector(const ExecutionSpace& space, const Field<Scalar>& field, double scale = 1) {
  const Box box = Box::whole(field.extents());
  return gather(space, field, box, Vector<Value>("stencilcg::vector", box.cells()), scale);
}

/// The 2-norm, safe from overflow and underflow.
double norm(const ExecutionSpace& space, const Vector<double>& x);

}  // namespace stencilcg
