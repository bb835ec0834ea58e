#pragma once

#include <algorithm>

#include "stencilcg/grid/layout.hpp"

namespace stencilcg::detail {

/// How a chained sweep divides the grid among teams. A team owns `rows` by `columns` by `packs`.
/// Around them it also computes a margin that other teams own: one row, one column, and one pack
/// unless it spans the column.
struct Tiling {
  int rows, columns, packs, pack_margin;
  int along_i, along_j, along_k;

  /// For teams whose threads hold `slots` packs each, of which `resident_teams` run at once.
  static Tiling choose(const Extents& grid, int lanes, int team_size, int slots,
                       Index resident_teams) {
    const Index column_packs = divide_up(grid.zdim, lanes);
    const auto with_packs = [&](Index packs) {
      Tiling tiling{};
      tiling.packs = static_cast<int>(packs);
      tiling.pack_margin = packs < column_packs ? 1 : 0;
      const Index threads_per_column = divide_up(packs, slots) + 2 * tiling.pack_margin / slots;
      tiling.along_j = static_cast<int>(divide_up(grid.width, team_size / threads_per_column - 2));
      tiling.columns = static_cast<int>(divide_up(grid.width, tiling.along_j));
      tiling.along_k = static_cast<int>(divide_up(column_packs, packs));
      return tiling;
    };
    const Index most_packs = std::min<Index>(column_packs, team_size * slots / 4);
    Tiling best = with_packs(most_packs);
    // Multiples of four keep every access on whole 32-byte sectors.
    for (Index packs = most_packs / 4 * 4; packs >= 16; packs -= 4) {
      if (with_packs(packs).per_row() < best.per_row()) best = with_packs(packs);
    }
    best.rows = rows_for_whole_waves(grid.height, best.per_row(), resident_teams);
    best.along_i = static_cast<int>(divide_up(grid.height, best.rows));
    return best;
  }

  [[nodiscard]] Index per_row() const { return Index{along_j} * along_k; }
  [[nodiscard]] int count() const { return static_cast<int>(per_row() * along_i); }

 private:
  /// Teams take equally long and so run in waves. This picks the least total length of the waves,
  /// counting for each its two margin rows, and its start as a third.
  static int rows_for_whole_waves(Index height, Index per_row, Index resident_teams) {
    const auto rows = [&](Index waves) {
      return divide_up(height, waves * resident_teams / per_row);
    };
    const Index fewest = divide_up(per_row, resident_teams);
    Index best = fewest;
    for (Index waves = fewest + 1; waves < fewest + 8; ++waves) {
      if (waves * (rows(waves) + 3) < best * (rows(best) + 3)) best = waves;
    }
    return static_cast<int>(rows(best));
  }
};

}  // namespace stencilcg::detail
