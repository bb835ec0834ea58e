#pragma once

#include <cstdint>

#include "stencilcg/grid/field.hpp"
#include "stencilcg/sparse/box.hpp"

namespace stencilcg {

/// Contiguous values in the back end's memory, as Kokkos Kernels takes them.
template <class Value>
using Vector =
    Kokkos::View<Value*, Kokkos::LayoutLeft, Kokkos::Device<ExecutionSpace, MemorySpace>>;

/// A truth value in a Vector.
using Flag = std::uint8_t;

/// The first `count` values of `vector`, shared with it.
template <class Value>
Vector<Value> head(const Vector<Value>& vector, Index count) {
  return Kokkos::subview(vector, Kokkos::pair<Index, Index>(0, count));
}

template <class A, class B>
bool overlap(const Vector<A>& a, const Vector<B>& b) {
  const auto address = [](const void* at) { return reinterpret_cast<std::uintptr_t>(at); };
  return address(a.data()) < address(b.data() + b.size()) &&
         address(b.data()) < address(a.data() + a.size());
}

/// A field's own storage, in the order of Box::storage. It does not keep the field alive.
template <class Scalar>
Vector<const Scalar> storage_of(const Field<Scalar>& field) {
  return Vector<const Scalar>(field.data(), field.layout().size());
}

template <class Scalar>
Vector<Scalar> storage_of(Field<Scalar>& field) {
  return Vector<Scalar>(field.data(), field.layout().size());
}

/// Writes `scale` times the cells of `box` to `to`, which holds the cells of `numbering`. Those
/// outside the grid are zero, and those of other ranks come from the field's ghosts.
template <class Value, class Scalar>
void gather(const ExecutionSpace& space, const Field<Scalar>& field, const Box& box,
            const Box& numbering, const Vector<Value>& to, double scale = 1) {
  const Box reach = Box::reach(field.grid());
  const Layout layout = field.layout();
  const Scalar* const cells = field.data();
  for_each_segment(
      space, "stencilcg::gather", box, KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Value* out = &to(numbering.number({i, j, k.begin}));
        Index n = k.begin;
        for (; n < k.end && !reach.holds({i, j, n}); ++n) *out++ = 0;
        const Index column = layout.offset(i, j, 0);
        const Index end = k.end < reach.k.end ? k.end : reach.k.end;
        for (; n < end; ++n) *out++ = static_cast<Value>(scale * cells[column + n]);
        for (; n < k.end; ++n) *out++ = 0;
      });
}

/// A new vector of `scale` times this rank's cells of a field, in row-major order.
template <class Value, class Scalar>
Vector<Value> to_vector(const ExecutionSpace& space, const Field<Scalar>& field, double scale = 1) {
  const Box box = Box::whole(field.extents());
  const Vector<Value> vector("stencilcg::vector", box.cells());
  gather(space, field, box, box, vector, scale);
  return vector;
}

/// Fills the ghosts among `values`, which are those of some layers of Box::reach, from the ranks
/// that own them.
template <class Value>
void exchange_ghosts(const ExecutionSpace& space, const Grid& grid, const Box& box, Value* values) {
  const Index column = box.k.size();
  const Index row = box.j.size() * column;
  const Patch& part = grid.part();
  const Index origin = -(part.i.begin + box.i.begin) * row - (part.j.begin + box.j.begin) * column;
  grid.halo().run(space, ColumnArray<Value>{values, origin, row, column});
}

/// The 2-norm of the parts that all ranks hold, safe from overflow and underflow.
double norm(const ExecutionSpace& space, const Communicator& ranks, const Vector<double>& x);

}  // namespace stencilcg
