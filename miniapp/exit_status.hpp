#pragma once

#include <cstdint>

namespace stencilcg::miniapp {

enum class ExitStatus : std::uint8_t {
  success = 0,
  failure = 1,  ///< not converged, not valid, or not the same
  bad_input = 2,
};

}  // namespace stencilcg::miniapp
