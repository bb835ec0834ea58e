#pragma once

#include "stencilcg/operators/layered_table.hpp"
#include "stencilcg/runtime/allocation.hpp"

namespace stencilcg {

/// The storage of a LayeredTable. Copies share it.
template <class Scalar>
struct LayeredCoefficients {
  Layout layout;
  bool periodic_k;
  Kokkos::View<LayeredColumn<Scalar>*, MemorySpace> columns;
  /// The arrays of a LayerProfile in their order, each as long as a padded column.
  Kokkos::View<Scalar*, MemorySpace> profile;

  static bool suit(Index zdim) { return !is_spanned(zdim); }

  /// With a profile and columns that are yet to be stored.
  static LayeredCoefficients allocated(const Grid& grid) {
    const Layout layout = Layout::of<Scalar>(grid.local());
    return {layout, grid.periodic()[2],
            allocate<decltype(columns)>("stencilcg::coefficients",
                                        layout.column_number(layout.extents.height, 0)),
            allocate<decltype(profile)>("stencilcg::layers", 5 * layout.column_stride)};
  }

  [[nodiscard]] LayeredTable<Scalar> table() const {
    const auto array = [&](int n) { return profile.data() + n * layout.column_stride; };
    return {columns.data(), {array(0), array(1), array(2), array(3), array(4)}, layout, periodic_k};
  }

  [[nodiscard]] double words_per_cell() const {
    return 8 / static_cast<double>(layout.extents.zdim);
  }
};

}  // namespace stencilcg
