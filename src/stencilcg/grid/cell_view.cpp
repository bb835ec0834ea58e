#include "stencilcg/grid/cell_view.hpp"

#include "stencilcg/grid/box.hpp"

namespace stencilcg {
namespace {

/// The cells of a tile along each of its sides.
template <class Scalar>
constexpr Index tile_side = 128 / sizeof(Scalar);

/// Calls `function(i, k)` for a tile of a View, in the order of its memory.
template <class View, class Function>
STENCILCG_INLINE void visit_tile(const View& view, Index rows, Index levels,
                                 const Function& function) {
  if (view.stride(2) < view.stride(0)) {
    for (Index i = 0; i < rows; ++i) {
      for (Index k = 0; k < levels; ++k) function(i, k);
    }
  } else {
    for (Index k = 0; k < levels; ++k) {
      for (Index i = 0; i < rows; ++i) function(i, k);
    }
  }
}

/// Through a buffer, as lines that lie a multiple of a page apart do not stay in a CPU's cache.
template <class Scalar>
STENCILCG_INLINE void copy_tile(const CellView<const Scalar>& from, const CellView<Scalar>& to,
                                const Box& cells) {
  const Cell first{cells.i.begin, cells.j.begin, cells.k.begin};
  Scalar buffer[tile_side<Scalar>][tile_side<Scalar>];
  visit_tile(from, cells.i.size(), cells.k.size(),
             [&](Index i, Index k) { buffer[i][k] = from(first.i + i, first.j, first.k + k); });
  visit_tile(to, cells.i.size(), cells.k.size(),
             [&](Index i, Index k) { to(first.i + i, first.j, first.k + k) = buffer[i][k]; });
}

}  // namespace

// An item is a tile in i and k, so that it uses whole cache lines on both sides whichever of the
// two is contiguous. On a GPU, neighbouring threads make up the tile's extent in k.
template <class Scalar>
void copy_cells(const ExecutionSpace& space, const CellView<const Scalar>& from,
                const CellView<Scalar>& to) {
  constexpr Index tile_rows = tile_side<Scalar>;
  constexpr Index tile_levels = on_gpu ? 1 : 1024;
  const Index height = to.extent(0);
  const Index width = to.extent(1);
  const Index zdim = to.extent(2);
  const Index tiles_along_k = divide_up(zdim, tile_levels);
  const bool along_k = from.stride(2) == 1 && to.stride(2) == 1;
  const RangePolicy tiles(space, 0, divide_up(height, tile_rows) * width * tiles_along_k);
  Kokkos::parallel_for(
      "stencilcg::copy_cells", tiles, KOKKOS_LAMBDA(Index tile) {
        const Index first_k = tile % tiles_along_k * tile_levels;
        const Index j = tile / tiles_along_k % width;
        const Index first_i = tile / tiles_along_k / width * tile_rows;
        const Index end_i = first_i + tile_rows < height ? first_i + tile_rows : height;
        const Index end_k = first_k + tile_levels < zdim ? first_k + tile_levels : zdim;
        if (along_k) {
          for (Index i = first_i; i < end_i; ++i) {
            const Scalar* const source = &from(i, j, 0);
            Scalar* const target = &to(i, j, 0);
            for (Index k = first_k; k < end_k; ++k) target[k] = source[k];
          }
        } else if (on_gpu) {
          for (Index i = first_i; i < end_i; ++i) to(i, j, first_k) = from(i, j, first_k);
        } else {
          for (Index k = first_k; k < end_k; k += tile_rows) {
            copy_tile(
                from, to,
                {{first_i, end_i}, {j, j + 1}, {k, k + tile_rows < end_k ? k + tile_rows : end_k}});
          }
        }
      });
}

template void copy_cells(const ExecutionSpace&, const CellView<const float>&,
                         const CellView<float>&);
template void copy_cells(const ExecutionSpace&, const CellView<const double>&,
                         const CellView<double>&);

}  // namespace stencilcg
