#pragma once

#include "miniapp/solve/outcome.hpp"

namespace stencilcg::miniapp {

/// Builds the deck's system, solves it, makes its checks and writes the solution. A Runtime must
/// be alive. Throws InputError for bad input, before the solve.
Outcome run_deck(const Deck& deck, const Monitor& monitor);

}  // namespace stencilcg::miniapp
