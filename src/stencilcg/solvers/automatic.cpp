#include "stencilcg/solvers/automatic.hpp"

#include <algorithm>
#include <cmath>

#include "stencilcg/modal/sine_transform.hpp"

namespace stencilcg {
namespace {

/// An estimate from below of the least eigenvalue, once the operator is scaled by its centres.
double least_eigenvalue(const CentreRange& centres, const Survey& survey) {
  // Gershgorin's bound is safe but blind to the side faces. Smooth fields see those, but may miss a
  // region that a contrast in the coefficients isolates.
  const double gershgorin = survey.least_margin;
  const double contrast = std::max(centres.max / centres.min, centres.min / centres.max);
  return std::max(gershgorin, survey.smooth_quotient / contrast);
}

}  // namespace

// Costs are in units of one cell of a fused CG iteration, fitted to `stencilcg bench solve`.
Preconditioner fastest_preconditioner(const Extents& extents, const CentreRange& centres,
                                      const Survey& survey, bool partly_fixed, double rtol) {
  const auto cells = static_cast<double>(extents.cells());
  const auto zdim = static_cast<double>(extents.zdim);
  const double digits = -std::log(std::clamp(rtol, 1e-16, 0.5));

  constexpr double launch = on_gpu ? 7e5 : 200;
  const double eigenvalue = least_eigenvalue(centres, survey);
  const double iterations =
      eigenvalue > 0 ? std::min(0.4 * digits / std::sqrt(eigenvalue), 2 * cells) : 2 * cells;
  const double cg = iterations * (launch + cells);

  if (partly_fixed) {
    const double multigrid = 650 * launch + cells * (15 + 3 * digits);
    return multigrid < cg ? Preconditioner::multigrid : diagonal_preconditioner(centres);
  }

  const double transform = modal::dense_transform_pays(extents) ? zdim / 30 : 250;
  const double modal = 350 * launch + cells * (8 + transform + digits * (1 + 10 / zdim));

  return modal < cg ? Preconditioner::modal : diagonal_preconditioner(centres);
}

Preconditioner diagonal_preconditioner(const CentreRange& centres) {
  // With equal centres Jacobi only rescales the system.
  return centres.min == centres.max || centres.sign() == 0 ? Preconditioner::none
                                                           : Preconditioner::jacobi;
}

}  // namespace stencilcg
