#pragma once

#include <vector>

#include "stencilcg/modal/hierarchy.hpp"
#include "stencilcg/modal/window.hpp"

namespace stencilcg::modal {

/// The exchanges that fill the ghosts of one level's planes.
struct LevelHalos {
  Exchange all;
  std::array<Exchange, 4> of_colour;
  Exchange gather;  ///< for the first level that each rank holds whole
};

/// A V-cycle on the planes of a window's groups: one Gauss-Seidel sweep on the way down, and the
/// same in reverse on the way up, which makes it symmetric and definite.
template <class Scalar>
class Multigrid {
 public:
  Multigrid(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const Survey& survey,
            const Window<Scalar>& window);

  /// The most memory that it takes, given that of one value for each point of each group.
  static double bytes(const Extents& extents, double window_bytes) {
    return Hierarchy<Scalar>::bytes(extents) + 5 * window_bytes;
  }

  [[nodiscard]] bool definite() const { return hierarchy_.definite(); }

  /// Sets u to an approximate solution, for the window's selected groups. `gap` holds their gaps.
  void apply(const ExecutionSpace& space, const Window<Scalar>& window,
             const FineEquations<Scalar>& fine, const ModeValues<const Scalar>& gap) const;

  /// A coarse level, with the planes of its equations.
  struct Level {
    Interpolation<Scalar> to_finer;
    CoarseEquations<Scalar> equations;
    Scalar* residual;
    const LevelHalos* halos;  ///< on the host
  };

 private:
  Hierarchy<Scalar> hierarchy_;
  Kokkos::View<Scalar*, MemorySpace> storage_;
  std::vector<LevelHalos> halos_;  ///< the finest level's first
  std::vector<Level> levels_;
  Kokkos::View<Level*, MemorySpace> device_levels_;
};

}  // namespace stencilcg::modal
