#include "stencilcg/separable/factors/bisection.hpp"

#include <algorithm>
#include <cmath>

#include "stencilcg/kernels/bits.hpp"
#include "stencilcg/runtime/tables.hpp"

namespace stencilcg::separable {
namespace {

/// Eliminating T - shift M from one end leaves each cell a ground. Working with those, and not with
/// the pivots, keeps even the least eigenvalues' relative accuracy.
struct ShiftedPencil {
  const PencilRow* rows;
  int size;

  [[nodiscard]] STENCILCG_INLINE double own(int n, double shift) const {
    return rows[n].ground - shift * rows[n].mass;
  }

  /// The share of its neighbour's value that a cell with this ground takes across a link.
  STENCILCG_INLINE static double share(double link, double ground) {
    const double pivot = link + ground;
    return link / (pivot == 0 ? -1e-30 * link : pivot);
  }

  /// Narrows the bits of the eigenvalue down, with several shifts at once.
  [[nodiscard]] KOKKOS_FUNCTION double eigenvalue(int mode, double bound) const {
    constexpr int probes = on_gpu ? 3 : 8;
    auto low = same_bits<std::int64_t>(0x1p-120 * bound);
    for (std::int64_t width = same_bits<std::int64_t>(bound) - low; width > 1;) {
      width = (width + probes) / (probes + 1);
      double shifts[probes];
      double from_before[probes] = {};
      std::int64_t negative_pivots[probes] = {};
      for (int probe = 0; probe < probes; ++probe) {
        shifts[probe] = same_bits<double>(low + (probe + 1) * width);
      }
      for (int n = 0; n < size; ++n) {
        const double link = rows[n].link;
        for (int probe = 0; probe < probes; ++probe) {
          const double ground = own(n, shifts[probe]) + from_before[probe];
          negative_pivots[probe] += link + ground <= 0 ? 1 : 0;
          from_before[probe] = ground * share(link, ground);
        }
      }
      for (const std::int64_t below : negative_pivots) low += below <= mode ? width : 0;
    }
    return same_bits<double>(low);
  }

  /// Stores the grounds that elimination from the last cell leaves, down to the one after `twist`.
  /// Until then `v` holds those from the first. Returns the cell where both nearly cancel.
  KOKKOS_FUNCTION int eliminate_back(double value, int twist, double* v) const {
    int best = 0;
    double least = HUGE_VAL;
    double from_after = 0;
    for (int n = size - 1; n >= 0; --n) {
      const double mismatch = std::fabs(v[n] + from_after) / rows[n].mass;
      if (mismatch < least) least = mismatch, best = n;
      const double ground = own(n, value) + from_after;
      if (n > twist) v[n] = ground;
      if (n > 0) from_after = ground * share(rows[n - 1].link, ground);
    }
    return best;
  }

  KOKKOS_FUNCTION void eigenvector(double value, double* v) const {
    double ground = v[0] = own(0, value);
    for (int n = 1; n < size; ++n) {
      v[n] = ground = own(n, value) + ground * share(rows[n - 1].link, ground);
    }
    const int twist = eliminate_back(value, size, v);
    eliminate_back(value, twist, v);
    v[twist] = 1;
    for (int n = twist - 1; n >= 0; --n) v[n] = v[n + 1] * share(rows[n].link, v[n]);
    for (int n = twist + 1; n < size; ++n) v[n] = v[n - 1] * share(rows[n - 1].link, v[n]);
    double squares = 0;
    for (int n = 0; n < size; ++n) squares += rows[n].mass * v[n] * v[n];
    const double scale = 1 / std::sqrt(squares);
    for (int n = 0; n < size; ++n) v[n] *= scale;
  }
};

}  // namespace

std::optional<Eigenpairs> separate_eigenpairs(const ExecutionSpace& space, const Pencil& pencil) {
  const Index size = pencil.size();
  double bound = 0;  // Gershgorin's
  for (double before = 0; const PencilRow& row : pencil.rows) {
    bound =
        std::max(bound, (2 * (std::exchange(before, row.link) + row.link) + row.ground) / row.mass);
  }
  const auto rows = upload(space, pencil.rows);
  const ShiftedPencil shifted{rows.data(), static_cast<int>(size)};
  const auto results =
      allocate<Table<double>>("stencilcg::separable::eigenpairs", (size + 1) * size);
  // On a GPU, a warp to a block spreads the few threads over its multiprocessors.
  Kokkos::parallel_for(
      "stencilcg::separable::eigenpairs",
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::LaunchBounds<32, 1>>(space, 0, size),
      KOKKOS_LAMBDA(int mode) {
        results(mode) = shifted.eigenvalue(mode, bound);
        shifted.eigenvector(results(mode), &results((mode + 1) * size));
      });
  Eigenpairs pairs{download(space, results.data(), size), {}};
  for (Index mode = 1; mode < size; ++mode) {
    if (!(pairs.values[mode - 1] < (1 - 1e-5) * pairs.values[mode])) return std::nullopt;
  }
  pairs.vectors = download(space, results.data() + size, size * size);
  return pairs;
}

}  // namespace stencilcg::separable
