#pragma once

#include <string>

#include "miniapp/solve/outcome.hpp"

namespace stencilcg::miniapp {

/// A few lines about a run, for people.
std::string summary(const Deck& deck, const Outcome& outcome);

}  // namespace stencilcg::miniapp
