#pragma once

#include <cstdint>

namespace stencilcg {

/// How a masked product divides its rows among threads.
enum class MaskStrategy : std::uint8_t {
  automatic,       ///< one of the others, by the matrix's shape and the back end
  thread_per_row,  ///< each thread tests the mask of a row, and sums it
  lanes_per_row,   ///< a vector of lanes shares a row's entries
  compaction,      ///< a team lists the selected rows of its block first, and then shares those
};

}  // namespace stencilcg
