#pragma once

#include "miniapp/solve/outcome.hpp"

namespace stencilcg::miniapp {

/// Writes the JSON that docs/report.md describes to `deck.report`.
void write_report(const Deck& deck, const Outcome& outcome);

}  // namespace stencilcg::miniapp
