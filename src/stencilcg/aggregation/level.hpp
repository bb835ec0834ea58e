#pragma once

#include "stencilcg/aggregation/coarsening.hpp"
#include "stencilcg/aggregation/conductances.hpp"

namespace stencilcg::aggregation {

/// What each level holds, in single precision.
struct Level {
  Level(const ExecutionSpace& space, const Grid& grid)
      : inverse_diagonal(space, "stencilcg::multigrid::inverse_diagonal", grid),
        f(space, "stencilcg::multigrid::f", grid),
        u(space, "stencilcg::multigrid::u", grid),
        spare(space, "stencilcg::multigrid::spare", grid),
        halo(grid.exchange({.corners = true}, grid.whole().zdim * Index{sizeof(float)})) {}

  Field<float> inverse_diagonal;  ///< zero where nothing is free
  Field<float> f;
  Field<float> u;
  Field<float> spare;
  Exchange halo;  ///< with corners, as a merged cell may lie across four ranks
};

/// A level whose cells each have coefficients of their own. It is divided among the ranks as the
/// finer one is, until it is small; from there on each rank holds it whole and repeats the work.
struct CoarseLevel : Level {
  /// `step` leads to it from the grid `finer`.
  CoarseLevel(const ExecutionSpace& space, const Grid& finer, const Coarsening& step);

  Coarsening from_finer;
  Patch over_finer;  ///< the columns that this rank computes from the finer level
  Exchange gather;   ///< completes those, on the first level that is held whole
  Field<float> south, east, top, diagonal;
};

/// Builds the levels below `a`, which are those of `scale` times it, and the diagonal of the
/// `finest`.
template <class Scalar>
std::vector<CoarseLevel> build_levels(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                                      double scale, const std::vector<Coarsening>& steps,
                                      Level& finest);

}  // namespace stencilcg::aggregation
