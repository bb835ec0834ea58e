#pragma once

#include "stencilcg/medium/budget.hpp"

namespace stencilcg::media {

/// Sets the effective conductivity and the tortuosity of `result`, where they have a meaning.
template <class Scalar>
void add_effective_properties(const ExecutionSpace& space, const Body<Scalar>& body,
                              const Sources& sources, const Supply& supply, const Budget& budget,
                              double xtol, const Field<Scalar>& x, MediumResult& result);

}  // namespace stencilcg::media
