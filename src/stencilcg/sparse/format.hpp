#pragma once

#include <cstdint>

namespace stencilcg {

/// How an iteration holds its operator.
enum class Format : std::uint8_t {
  stencil,  ///< seven coefficients a column, and no matrix
  csr,      ///< compressed sparse rows, applied by Kokkos Kernels
  ell,      ///< rows padded to one length
};

}  // namespace stencilcg
