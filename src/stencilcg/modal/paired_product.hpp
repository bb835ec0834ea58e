#pragma once

// Multiplies each folded column by a pair of matrices. The product is written out here because it
// is fused with the folding and the change of layout, which a BLAS would leave as further passes
// over memory, and because starting cuBLAS takes longer than a whole solve.

#include <algorithm>

#include "stencilcg/modal/folded_columns.hpp"

namespace stencilcg::modal {

/// Two square matrices, each stored as panels of `width` columns, and padded with zeros.
template <class Scalar>
struct MatrixPair {
  const Scalar* data;
  int width;
  int panels;
  int depth;

  /// A thread computes two packs of a panel. On a GPU, sixteen threads share it.
  static constexpr int threads_across = on_gpu ? 16 : 1;
  static constexpr int depth_step = on_gpu ? 16 : max_lanes<Scalar>;

  static MatrixPair of(int size, int lanes) {
    const int width = 2 * threads_across * lanes;
    const int step = lanes == 1 && !on_gpu ? 1 : depth_step;
    return {nullptr, width, static_cast<int>(divide_up(size, width)),
            static_cast<int>(divide_up(size, step) * step)};
  }

  [[nodiscard]] STENCILCG_INLINE Index offset(int part, int panel, int row) const {
    return (Index{part * panels + panel} * depth + row) * width;
  }
  [[nodiscard]] Index size() const { return offset(2, 0, 0); }
};

/// sums[r] += a[r * a_stride + k] * b[k], for k < depth and two packs of each row of panel `b`.
template <int Lanes, int Rows, class Scalar>
STENCILCG_INLINE void multiply_tile(const Scalar* a, int a_stride, const Scalar* b, int depth,
                                    Pack<Scalar, Lanes> (&sums)[Rows][2]) {
  constexpr int half_width = MatrixPair<Scalar>::threads_across * Lanes;
  // A GPU reads a's values a pack at a time; a CPU broadcasts each from memory.
  constexpr int step = std::min(Lanes, on_gpu ? max_lanes<Scalar> : 1);
  for (int k = 0; k < depth; k += step) {
    for (int lane = 0; lane < step; ++lane, b += 2 * half_width) {
      const auto left = load_pack<Lanes>(b);
      const auto right = load_pack<Lanes>(b + half_width);
      for (int r = 0; r < Rows; ++r) {
        const Scalar factor = load_pack<step>(a + r * a_stride + k)[lane];
        sums[r][0] = sums[r][0] + factor * left;
        sums[r][1] = sums[r][1] + factor * right;
      }
    }
  }
}

template <class Value>
STENCILCG_INLINE Value* take_scratch(const Team& team, Index count) {
  return static_cast<Value*>(
      team.team_scratch(on_gpu ? 0 : 1).get_shmem_aligned(count * sizeof(Value), 64));
}

#ifdef STENCILCG_GPU

/// A team computes one panel of a tile of columns, taking both factors through scratch in slices.
template <class Scalar, int Lanes, class Direction>
struct PairedProduct {
  using Matrices = MatrixPair<Scalar>;
  static constexpr int thread_rows = 8;
  static constexpr int threads_down = 8;
  static constexpr int team_size = threads_down * Matrices::threads_across;
  static constexpr int tile_columns = thread_rows * threads_down;
  static constexpr int slice = Matrices::depth_step;
  static constexpr int width = 2 * Matrices::threads_across * Lanes;

  Direction direction;
  Matrices matrices;

  [[nodiscard]] int teams_per_tile() const { return matrices.panels; }
  [[nodiscard]] Index scratch_values() const { return 2 * slice * (tile_columns + width); }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* const columns = take_scratch<ColumnOffsets>(team, tile_columns);
    auto* const a = take_scratch<Scalar>(team, 2 * slice * (tile_columns + width));
    auto* const b = a + 2 * slice * tile_columns;
    const int thread = team.team_rank();
    const int panel = team.league_rank() % matrices.panels;
    const Index first = Index{team.league_rank() / matrices.panels} * tile_columns;
    const Index left = direction.layout.extents.columns() - first;
    if (thread < tile_columns)
      columns[thread] = direction.column(first + (thread < left ? thread : 0));

    const int down = thread / Matrices::threads_across;
    const int across = thread % Matrices::threads_across * Lanes;
    Pack<Scalar, Lanes> sums[2][thread_rows][2] = {};
    for (int k = 0; k < matrices.depth; k += slice) {
      team.team_barrier();
      load_slice(thread, panel, k, columns, a, b);
      team.team_barrier();
      for (int part = 0; part < 2; ++part) {
        multiply_tile<Lanes>(a + (part * tile_columns + down) * slice, threads_down * slice,
                             b + part * slice * width + across, slice, sums[part]);
      }
    }
    for (int r = 0; r < thread_rows; ++r) {
      if (r * threads_down + down >= left) break;
      for (int side = 0; side < 2; ++side) {
        direction.template store<Lanes>(columns[r * threads_down + down],
                                        panel * width + side * width / 2 + across,
                                        {{sums[0][r][side], sums[1][r][side]}});
      }
    }
  }

  STENCILCG_INLINE void load_slice(int thread, int panel, int k, const ColumnOffsets* columns,
                                   Scalar* a, Scalar* b) const {
    constexpr int step = team_size * Lanes;
    constexpr int a_packs = tile_columns * slice / step;
    constexpr int b_packs = slice * width / step;
    // All loads come first, so that they are in flight together.
    PackPair<Scalar, Lanes> values[a_packs + b_packs] = {};
    for (int n = 0; n < a_packs; ++n) {
      const int place = n * step + thread * Lanes;
      if (k + place % slice < direction.half()) {
        values[n] = direction.template load<Lanes>(columns[place / slice], k + place % slice);
      }
    }
    for (int part = 0; part < 2; ++part) {
      const Scalar* const from = matrices.data + matrices.offset(part, panel, k) + thread * Lanes;
      for (int n = 0; n < b_packs; ++n)
        values[a_packs + n].part[part] = load_pack<Lanes>(from + n * step);
    }
    for (int part = 0; part < 2; ++part) {
      for (int n = 0; n < a_packs; ++n) {
        store_pack(a + (part * a_packs + n) * step + thread * Lanes, values[n].part[part]);
      }
      for (int n = 0; n < b_packs; ++n) {
        store_pack(b + (part * b_packs + n) * step + thread * Lanes,
                   values[a_packs + n].part[part]);
      }
    }
  }
};

#else

/// A thread folds a tile of columns into its cache, and multiplies it by one panel after another.
template <class Scalar, int Lanes, class Direction>
struct PairedProduct {
  static constexpr int thread_rows = 6;
  static constexpr int team_size = 1;
  static constexpr int tile_columns = 8 * thread_rows;

  Direction direction;
  MatrixPair<Scalar> matrices;

  [[nodiscard]] int teams_per_tile() const { return 1; }
  [[nodiscard]] Index scratch_values() const { return 2 * tile_columns * matrices.depth; }

  void operator()(const Team& team) const {
    auto* const a = take_scratch<Scalar>(team, scratch_values());
    const Index first = Index{team.league_rank()} * tile_columns;
    const auto count =
        static_cast<int>(std::min<Index>(tile_columns, direction.layout.extents.columns() - first));
    ColumnOffsets columns[tile_columns];
    for (int c = 0; c < tile_columns; ++c)
      columns[c] = direction.column(first + std::min(c, count - 1));
    fold(columns, a);
    for (int panel = 0; panel < matrices.panels; ++panel) {
      for (int c = 0; c < count; c += thread_rows) {
        multiply(a + c * matrices.depth, panel, columns + c, std::min(thread_rows, count - c));
      }
    }
  }

  void fold(const ColumnOffsets* columns, Scalar* a) const {
    const Direction source = direction;
    const int depth = matrices.depth;
    const auto copy = [&](int c, int k) {
      const auto values = source.template load<Lanes>(columns[c], k);
      store_pack(a + c * depth + k, values.part[0]);
      store_pack(a + (tile_columns + c) * depth + k, values.part[1]);
    };
    // In the order of the source's memory.
    if constexpr (Direction::reads_field) {
      for (int c = 0; c < tile_columns; ++c) {
        for (int k = 0; k < depth; k += Lanes) copy(c, k);
      }
    } else {
      for (int k = 0; k < depth; k += Lanes) {
        for (int c = 0; c < tile_columns; ++c) copy(c, k);
      }
    }
  }

  void multiply(const Scalar* a, int panel, const ColumnOffsets* columns, int count) const {
    for (int r = 0; r < count; ++r) direction.prefetch(columns[r], panel * matrices.width, Lanes);
    Pack<Scalar, Lanes> products[2][thread_rows][2];
    for (int part = 0; part < 2; ++part) {
      Pack<Scalar, Lanes> sums[thread_rows][2] = {};
      multiply_tile<Lanes>(a + part * tile_columns * matrices.depth, matrices.depth,
                           matrices.data + matrices.offset(part, panel, 0), matrices.depth, sums);
      for (int n = 0; n < 2 * thread_rows; ++n) products[part][n / 2][n % 2] = sums[n / 2][n % 2];
    }
    const Direction sink = direction;
    for (int r = 0; r < count; ++r) {
      for (int side = 0; side < 2; ++side) {
        sink.template store<Lanes>(columns[r], panel * matrices.width + side * Lanes,
                                   {{products[0][r][side], products[1][r][side]}});
      }
    }
  }
};

#endif

template <int Lanes, class Scalar, class Direction>
void paired_product(const ExecutionSpace& space, const char* label, const Direction& direction,
                    const MatrixPair<Scalar>& matrices) {
  using Product = PairedProduct<Scalar, Lanes, Direction>;
  const Product product{direction, matrices};
  const Index tiles = divide_up(direction.layout.extents.columns(), Product::tile_columns);
  Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<Product::team_size, 2>> teams(
      space, static_cast<int>(tiles * product.teams_per_tile()), Product::team_size);
  constexpr Index alignment_room = 128;
  const Index bytes = product.scratch_values() * sizeof(Scalar) +
                      Product::tile_columns * sizeof(ColumnOffsets) + alignment_room;
  teams.set_scratch_size(on_gpu ? 0 : 1, Kokkos::PerTeam(bytes));
  Kokkos::parallel_for(label, teams, product);
}

}  // namespace stencilcg::modal
