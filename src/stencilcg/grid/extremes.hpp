#pragma once

// The least and greatest of a value over the cells of all ranks.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <optional>

#include "stencilcg/grid/box.hpp"
#include "stencilcg/kernels/bits.hpp"

namespace stencilcg {

/// The value of a Kokkos reduction. It starts empty.
struct Range {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;

  [[nodiscard]] constexpr bool empty() const { return min > max; }

  // A template, because Kokkos before 3.7 joins volatile values.
  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, Range> STENCILCG_INLINE friend void operator+=(
      Self& self, const Other& other) {
    self.min = other.min < self.min ? other.min : self.min;
    self.max = other.max > self.max ? other.max : self.max;
  }
};

/// The error that values in a range may have as Scalars: a few of their roundings, which get no
/// finer below the least normal number.
template <class Scalar>
double rounding_allowance(const Range& range) {
  using Limits = std::numeric_limits<Scalar>;
  return 8 * Limits::epsilon() * std::max<double>({range.max, -range.min, Limits::min()});
}

/// Finds a Range by integers that are ordered as the values are, since a CPU's compiler will
/// compare those in packs where it will not floats.
class OrderedRange {
 public:
  STENCILCG_INLINE void add(double value, bool counts = true) {
    counts &= !std::isnan(value);
    const std::int64_t own = flipped(same_bits<std::int64_t>(value));
    const std::int64_t low = counts ? own : infinity;
    const std::int64_t high = counts ? own : flipped_infinity;
    min_ = low < min_ ? low : min_;
    max_ = high > max_ ? high : max_;
  }
  [[nodiscard]] STENCILCG_INLINE Range values() const {
    return {same_bits<double>(flipped(min_)), same_bits<double>(flipped(max_))};
  }

 private:
  static constexpr std::int64_t infinity = 0x7ff0000000000000;
  static constexpr std::int64_t flipped_infinity = ~infinity;

  /// Reverses the order of the negative ones.
  STENCILCG_INLINE static std::int64_t flipped(std::int64_t bits) {
    return bits ^ (bits >> 63 & std::numeric_limits<std::int64_t>::max());
  }

  std::int64_t min_ = infinity;
  std::int64_t max_ = flipped_infinity;
};

/// The largest magnitude, or NaN if any value is. Magnitudes are ordered as their bits are.
template <class Real>
struct Largest {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  Bits bits = 0;

  STENCILCG_INLINE static Largest of(Real value) {
    return {same_bits<Bits>(value) & std::numeric_limits<Bits>::max()};
  }
  [[nodiscard]] STENCILCG_INLINE Real magnitude() const { return same_bits<Real>(bits); }

  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, Largest> STENCILCG_INLINE friend void operator+=(
      Self& self, const Other& other) {
    self.bits = other.bits > self.bits ? other.bits : self.bits;
  }
};

inline Range over_ranks(const Communicator& ranks, const Range& own) {
  std::array ends{-own.min, own.max};
  ranks.reduce(Reduction::max, ends);
  return {-ends[0], ends[1]};
}

/// Joins the Range that `function` gives for each Cell, counted from the part's corner.
template <class Function>
Range range_over_cells(const ExecutionSpace& space, const char* label, const Grid& grid,
                       const Function& function) {
  return over_ranks(grid.ranks(),
                    reduce_cells<Range>(space, label, Box::whole(grid.local()), function));
}

/// Gives a cell's number in the whole grid if it passes a test, and else nothing.
template <class Test>
struct NumberIf {
  Test test;
  Extents whole;
  Patch part;

  KOKKOS_FUNCTION Range operator()(const Cell& cell) const {
    if (!test(cell)) return {};
    // A double holds any cell's number exactly.
    const auto number = static_cast<double>(
        ((part.i.begin + cell.i) * whole.width + part.j.begin + cell.j) * whole.zdim + cell.k);
    return {number, number};
  }
};

/// The first cell in row-major order for which `test` holds, by its indices in the whole grid. Only
/// the lowest `layers` take part.
template <class Test>
std::optional<Cell> find_cell(const ExecutionSpace& space, const char* label,
                              const Decomposition& grid, const Test& test,
                              Index layers = max_extent) {
  Box cells = Box::whole(grid.local());
  cells.k = cells.k & Interval{0, layers};
  const Range found = over_ranks(
      grid.ranks(),
      reduce_cells<Range>(space, label, cells, NumberIf<Test>{test, grid.whole(), grid.part()}));
  if (found.empty()) return std::nullopt;
  return Box::whole(grid.whole()).cell(static_cast<Index>(found.min));
}

}  // namespace stencilcg
