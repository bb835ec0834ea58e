#pragma once

#include <string>

#include "stencilcg/grid/backend.hpp"
#include "stencilcg/grid/layout.hpp"

namespace stencilcg {

/// One value for each cell of a grid, in the back end's memory. Copies share it, as Views do.
template <class Scalar>
class Field {
 public:
  using Storage = Kokkos::View<Scalar***, Kokkos::LayoutRight, MemorySpace>;
  using Cells = Kokkos::View<Scalar***, Kokkos::LayoutStride, MemorySpace>;

  /// Allocates a field of zeros.
  Field(const ExecutionSpace& space, const std::string& label, const Extents& extents);

  /// The memory that a field of these extents takes.
  static double bytes(const Extents& extents) {
    return static_cast<double>(Layout::of<Scalar>(extents).size()) * sizeof(Scalar);
  }

  [[nodiscard]] const Extents& extents() const { return layout_.extents; }
  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// The cells as a (height, width, zdim) View, without ghosts or padding.
  [[nodiscard]] Cells cells() const;

  /// The storage that layout() describes.
  [[nodiscard]] const Scalar* data() const { return storage_.data(); }
  [[nodiscard]] Scalar* data() { return storage_.data(); }

  void set_zero(const ExecutionSpace& space);

 private:
  Layout layout_;
  Storage storage_;
};

}  // namespace stencilcg
