#pragma once

#include "stencilcg/operators/survey.hpp"
#include "stencilcg/solvers/options.hpp"

namespace stencilcg {

/// The preconditioner that a model of their costs expects to solve soonest, set-up included.
Preconditioner fastest_preconditioner(const Extents& extents, const CentreRange& centres,
                                      const Survey& survey, double rtol);

}  // namespace stencilcg
