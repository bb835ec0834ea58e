#pragma once

#include "stencilcg/grid/extents.hpp"

namespace stencilcg {

/// The ends of a symmetric operator's spectrum.
struct Spectrum {
  double min;
  double max;
  double condition;  ///< greatest over least magnitude; NaN unless the operator is definite
  Index iterations;
  bool converged;  ///< whether min and max are known to a relative error of 1e-4
};

}  // namespace stencilcg
