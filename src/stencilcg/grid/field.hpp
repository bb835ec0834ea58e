#pragma once

#include <string>

#include "stencilcg/grid/grid.hpp"
#include "stencilcg/grid/layout.hpp"

namespace stencilcg {

/// One value for each cell of this rank's part of a grid, in the back end's memory. Copies share
/// it, as Views do.
template <class Scalar>
class Field {
 public:
  using Storage = Kokkos::View<Scalar***, Kokkos::LayoutRight, MemorySpace>;
  using Cells = Kokkos::View<Scalar***, Kokkos::LayoutStride, MemorySpace>;

  /// Allocates a field of zeros.
  Field(const ExecutionSpace& space, const std::string& label, const Grid& grid);
  /// A field in bytes() of memory that another object owns, aligned for packs.
  Field(const Grid& grid, Scalar* storage);

  /// The memory that a part of these extents takes.
  static double bytes(const Extents& extents);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// Those of this rank's part.
  [[nodiscard]] const Extents& extents() const { return layout_.extents; }
  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// The cells as a (height, width, zdim) View, without ghosts or padding.
  [[nodiscard]] Cells cells() const;

  /// The storage that layout() describes.
  [[nodiscard]] const Scalar* data() const { return storage_.data(); }
  [[nodiscard]] Scalar* data() { return storage_.data(); }

  void set_zero(const ExecutionSpace& space);
  /// The same for the ghost columns alone.
  void clear_ghosts(const ExecutionSpace& space);

  /// Fills the ghost columns from the ranks that own them, which changes no cell.
  void exchange_halo(const ExecutionSpace& space) const { grid_.halo().run(space, columns()); }

  /// How an exchange finds the columns of this field, or of the one like it that is stored `at`.
  [[nodiscard]] ColumnArray<Scalar> columns(Scalar* at = nullptr) const {
    const Patch& part = grid_.part();
    return {at != nullptr ? at : storage_.data(), layout_.offset(-part.i.begin, -part.j.begin, 0),
            layout_.row_stride, layout_.column_stride, extents().zdim};
  }

 private:
  Grid grid_;
  Layout layout_;
  Storage storage_;
};

}  // namespace stencilcg
