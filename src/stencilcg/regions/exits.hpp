#pragma once

#include <cstdint>

#include "stencilcg/operators/free_links.hpp"

namespace stencilcg::regions {

/// Where a cell's row leads: a bit for each slot whose link is not zero, and one for the ground.
using Exits = std::uint8_t;

constexpr Exits exit_in(int slot) { return 1U << slot; }
inline constexpr Exits to_ground = exit_in(neighbour_count);

constexpr Exits exits_where(bool west, bool east, bool south, bool north, bool bottom, bool top) {
  const auto bit = [](bool set, int slot) { return static_cast<unsigned>(set) << slot; };
  return bit(west, 0) | bit(east, 1) | bit(south, 2) | bit(north, 3) | bit(bottom, 4) | bit(top, 5);
}

STENCILCG_INLINE Exits exits_of(const Links<double>& links) {
  return exits_where(links.west != 0, links.east != 0, links.south != 0, links.north != 0,
                     links.bottom != 0, links.top != 0) |
         (to_ground & all_if(links.centre != 0));
}

}  // namespace stencilcg::regions
