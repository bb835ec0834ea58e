#pragma once

#include "stencilcg/sparse/csr.hpp"

namespace stencilcg {

/// Non-zero for the cells of a box that are marked. Ranks can trade only floating-point values.
using Marks = Vector<float>;

/// Marks every cell of this rank from which non-zero couplings within its layer lead to a marked
/// cell of any rank. `box` is some layers of Box::reach, and numbers both the marks and the rows
/// and columns of `matrix`. The work is in proportion to the cells, however long the paths.
template <class Value>
void spread_marks(const ExecutionSpace& space, const Grid& grid, const Box& box,
                  const Csr<Value>& matrix, const Marks& marks);

}  // namespace stencilcg
