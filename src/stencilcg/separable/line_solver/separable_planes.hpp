#pragma once

#include <span>

#include "stencilcg/separable/line_solver/plane_lines.hpp"
#include "stencilcg/separable/transforms/basis_matrices.hpp"

namespace stencilcg::separable {

/// Solves the 2-D problems of all modes directly, where the plane factors into two pencils. A
/// transform along one axis leaves a tridiagonal system on each line of the other.
template <class Scalar>
class SeparablePlanes {
 public:
  /// Allocates for these groups of modes, which it numbers from 0.
  SeparablePlanes(const ExecutionSpace& space, const Extents& grid, const Interval& groups);

  static double bytes(const Extents& grid);

  /// The time for each cell to transform along a pencil's axis and back, its set-up included, in
  /// the units of costs.hpp. It is infinite where that cannot be done.
  static double transform_cost(const Pencil& pencil, const Extents& grid);
  /// Whether the lines run along i, since j is the cheaper axis to transform.
  static bool lines_along_i(const Pencil& along_i, const Pencil& along_j, const Extents& grid) {
    return transform_cost(along_j, grid) <= transform_cost(along_i, grid);
  }

  /// The numerical set-up. The plane's operator has `shift` times both masses, and each mode adds
  /// its own times the other masses. That must leave it definite, or singular for want of any
  /// ground.
  void refresh(const ExecutionSpace& space, const Pencil& along_i, const Pencil& along_j,
               double shift, std::span<const double> mode_shifts);

  /// Where the caller puts the right-hand sides, and finds the solutions after solve().
  [[nodiscard]] const Planes<Scalar>& planes() const { return planes_; }

  void solve(const ExecutionSpace& space) const;

  /// Of the transform in one direction, for each cell.
  [[nodiscard]] double flops() const {
    return transformed_.length * (basis_.to_modes().crossed ? 2 : 1);
  }

 private:
  template <class Lines>
  void transform(const ExecutionSpace& space, const Scalar* from, Scalar* to,
                 const MatrixPair<Scalar>& matrices) const;

  Extents grid_;
  Modes modes_;
  Interval groups_;
  Planes<Scalar> planes_;
  PlaneLines eliminated_{};
  PlaneLines transformed_{};
  BasisMatrices<Scalar> basis_;
  Table<PencilRow> rows_;
  LineEnds ends_ = LineEnds::grounded;
  Table<double> shifts_;  ///< of the sides, and then of the slots
  Table<double> checkpoints_;
  Table<Scalar> storage_;
};

}  // namespace stencilcg::separable
