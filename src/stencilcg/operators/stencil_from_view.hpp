#pragma once

#include "stencilcg/grid/cell_view.hpp"
#include "stencilcg/operators/column_stencil.hpp"

namespace stencilcg {

/// The operator whose coefficients, from west to centre, are in a (height, width, 7) View of this
/// rank's columns. Throws InputError for other extents, and as ColumnStencil does.
template <class Scalar>
ColumnStencil<Scalar> stencil_from_view(const ExecutionSpace& space, const Grid& grid,
                                        const CellView<const Scalar>& coefficients);

}  // namespace stencilcg
