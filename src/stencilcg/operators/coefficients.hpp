#pragma once

#include "stencilcg/grid/grid.hpp"
#include "stencilcg/operators/coefficient_table.hpp"

namespace stencilcg {

/// The coefficients of a patch of columns, by their indices in the whole grid. Copies share them.
template <class Scalar>
class Coefficients {
 public:
  using Source = std::function<Stencil<Scalar>(Index i, Index j)>;

  Coefficients() = default;
  /// A full table, whose stencils are yet to be stored.
  Coefficients(const char* label, const Patch& patch);
  /// Calls `source` once for each column, in row-major order.
  Coefficients(const ExecutionSpace& space, const Patch& patch, Index zdim, const Source& source);

  /// The most memory that they take.
  static double bytes(const Patch& patch) {
    return static_cast<double>(CoefficientTable<Scalar>::size(patch, false)) * sizeof(Scalar);
  }
  /// The same on the host while they are read, when a compact table may give way to a full one.
  static double staging_bytes(const Patch& patch, Index zdim) {
    using Table = CoefficientTable<Scalar>;
    const Index compact = Table::may_be_compact(patch, zdim) ? Table::size(patch, true) : 0;
    return bytes(patch) + static_cast<double>(compact) * sizeof(Scalar);
  }

  /// For kernels, while this object lives.
  [[nodiscard]] const CoefficientTable<Scalar>& table() const { return table_; }

  /// Brings one column to the host.
  [[nodiscard]] Stencil<double> fetch(const ExecutionSpace& space, Index i, Index j) const;
  /// Brings all to the host.
  [[nodiscard]] Source download() const;

  /// Those of the grid's surroundings, given each rank's part. All ranks call it together.
  [[nodiscard]] Coefficients with_ghosts(const ExecutionSpace& space, const Grid& grid) const;

 private:
  Patch patch_;
  Kokkos::View<Scalar*, MemorySpace> words_;
  CoefficientTable<Scalar> table_;
};

}  // namespace stencilcg
