#pragma once

#include "stencilcg/grid/backend.hpp"
#include "stencilcg/grid/extents.hpp"

namespace stencilcg {

/// Values indexed (i, j, k) in the back end's memory. Any such View converts to this, whatever its
/// layout, and so does a subview.
template <class Value>
using CellView = Kokkos::View<Value***, Kokkos::LayoutStride, MemorySpace>;

template <class Value>
Extents extents_of(const CellView<Value>& view) {
  return {static_cast<Index>(view.extent(0)), static_cast<Index>(view.extent(1)),
          static_cast<Index>(view.extent(2))};
}

/// Queues a copy between Views of equal extents, which is quick whether their layouts agree or not.
template <class Scalar>
void copy_cells(const ExecutionSpace& space, const CellView<const Scalar>& from,
                const CellView<Scalar>& to);

}  // namespace stencilcg
