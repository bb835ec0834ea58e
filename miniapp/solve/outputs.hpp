#pragma once

// Keeps a run's outputs from costing it its inputs or its work.

#include "miniapp/solve/outcome.hpp"

namespace stencilcg::miniapp {

/// Throws InputError if an output cannot be written, or would replace a file of another kind.
void require_usable_outputs(const Deck& deck);

/// A failed run replaces none of its inputs, except that an interrupted one may advance its x0.
bool should_write_solution(const Deck& deck, const Outcome& outcome);

}  // namespace stencilcg::miniapp
