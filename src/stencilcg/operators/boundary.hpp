#pragma once

#include "stencilcg/operators/column_stencil.hpp"

namespace stencilcg {

/// The value that x holds outside each face of the grid.
struct BoundaryValues {
  double west = 0;
  double east = 0;
  double south = 0;
  double north = 0;
  double bottom = 0;
  double top = 0;

  bool operator==(const BoundaryValues&) const = default;
};

/// Moves the faces' values to the right-hand side `b`, so that A x = b is the system to solve.
template <class Scalar>
void move_boundary_to_rhs(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                          const BoundaryValues& faces, Field<Scalar>& b);

}  // namespace stencilcg
