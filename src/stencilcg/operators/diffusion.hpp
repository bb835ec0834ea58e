#pragma once

#include <array>
#include <vector>

#include "stencilcg/grid/grid.hpp"
#include "stencilcg/operators/stencil.hpp"

namespace stencilcg {

/// The stencils of -div(c grad u), with harmonic means of c on the faces between columns.
/// `conductivity` holds c for each column of grid.surroundings(), in row-major order, and `spacing`
/// is along i, j and k. Throws InputError unless all are positive and finite.
StencilSource diffusion(const Grid& grid, std::vector<double> conductivity,
                        const std::array<double, 3>& spacing = {1, 1, 1});

}  // namespace stencilcg
