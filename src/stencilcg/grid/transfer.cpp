#include "stencilcg/grid/transfer.hpp"

#include <algorithm>

#include "stencilcg/grid/allocation.hpp"

namespace stencilcg {
namespace {

// A run stays in a CPU's cache, and is long enough to hide the latency of a GPU transfer.
constexpr Index max_run_cells = on_gpu ? 1 << 21 : 1 << 16;

// A GPU thread copies one cell; a CPU thread copies many for each division.
constexpr Index cells_per_item = on_gpu ? 1 : 2048;

template <class Scalar>
using Run = Kokkos::View<Scalar*, MemorySpace>;

/// Copies from whichever of `a` and `b` is const to the other.
template <class A, class B>
STENCILCG_INLINE void copy_values(A* a, B* b, Index count) {
  if constexpr (std::is_const_v<A>) {
    for (Index n = 0; n < count; ++n) b[n] = a[n];
  } else {
    copy_values(b, a, count);
  }
}

/// Copies between `run` and the cells numbered from `first`.
template <class RunValue, class FieldValue>
void copy_run(const ExecutionSpace& space, const Layout& layout, Index first, Index count,
              RunValue* run, FieldValue* field) {
  const Kokkos::RangePolicy<ExecutionSpace> items(space, 0, divide_up(count, cells_per_item));
  Kokkos::parallel_for(
      "stencilcg::copy_run", items, KOKKOS_LAMBDA(Index item) {
        const Index width = layout.extents.width;
        const Index zdim = layout.extents.zdim;
        Index n = item * cells_per_item;
        const Index end = n + cells_per_item < count ? n + cells_per_item : count;
        Index k = (first + n) % zdim;
        Index j = (first + n) / zdim % width;
        Index i = (first + n) / zdim / width;
        while (n < end) {
          const Index length = zdim - k < end - n ? zdim - k : end - n;
          copy_values(run + n, field + layout.offset(i, j, k), length);
          n += length;
          k = 0;
          if (++j == width) j = 0, ++i;
        }
      });
}

/// Calls `function(first, device_run, host_run)` for consecutive runs of this rank's cells.
template <class Scalar, class Function>
void for_each_run(const Grid& grid, const Function& function) {
  const Index cells = grid.local().cells();
  const auto device = allocate<Run<Scalar>>("stencilcg::run", std::min(cells, max_run_cells));
  const auto host = Kokkos::create_mirror_view(device);
  grid.ranks().agree([&] {
    for (Index first = 0; first < cells; first += max_run_cells) {
      const Kokkos::pair<Index, Index> used(0, std::min(max_run_cells, cells - first));
      function(first, Kokkos::subview(device, used), Kokkos::subview(host, used));
    }
  });
}

/// Cuts this rank's cells from `first` on where they skip other ranks' cells, and calls
/// `function(number in the whole grid, values)` for each piece.
template <class Scalar, class Function>
void in_grid_order(const Decomposition& grid, Index first, std::span<Scalar> values,
                   const Function& function) {
  const auto& [height, width, zdim] = grid.whole();
  const Patch& part = grid.part();
  const Index row = part.j.size() * zdim;
  while (!values.empty()) {
    const Index left = std::ssize(values);
    const Index count = part.j.size() == width ? left : std::min(left, row - first % row);
    function(((part.i.begin + first / row) * width + part.j.begin) * zdim + first % row,
             values.first(count));
    values = values.subspan(count);
    first += count;
  }
}

}  // namespace

template <class Scalar>
void upload(const ExecutionSpace& space, const std::type_identity_t<CellSource<Scalar>>& source,
            Field<Scalar>& field) {
  for_each_run<Scalar>(field.grid(), [&](Index first, const auto& device, const auto& host) {
    in_grid_order(field.grid(), first, std::span(host.data(), host.size()), source);
    Kokkos::deep_copy(space, device, host);
    copy_run<const Scalar>(space, field.layout(), first, device.size(), device.data(),
                           field.data());
    fence(space, "stencilcg::upload");
  });
}

template <class Scalar>
void download(const ExecutionSpace& space, const Field<Scalar>& field,
              const std::type_identity_t<CellSink<Scalar>>& sink) {
  for_each_run<Scalar>(field.grid(), [&](Index first, const auto& device, const auto& host) {
    copy_run(space, field.layout(), first, device.size(), device.data(), field.data());
    Kokkos::deep_copy(space, host, device);
    fence(space, "stencilcg::download");
    in_grid_order(field.grid(), first, std::span(host.data(), host.size()), sink);
  });
}

template void upload(const ExecutionSpace&, const CellSource<float>&, Field<float>&);
template void upload(const ExecutionSpace&, const CellSource<double>&, Field<double>&);
template void download(const ExecutionSpace&, const Field<float>&, const CellSink<float>&);
template void download(const ExecutionSpace&, const Field<double>&, const CellSink<double>&);

}  // namespace stencilcg
