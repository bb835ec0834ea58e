#pragma once

#include <cstdint>

#include "stencilcg/multigrid/arena.hpp"
#include "stencilcg/multigrid/nodes.hpp"

namespace stencilcg::multigrid {

/// Numbers the members of a set of integers in their order, with two bits for each integer
/// (Jacobson's rank, FOCS 1989).
struct Enumeration {
  static constexpr int word_bits = 32;

  const std::uint32_t* words;
  const int* starts;  ///< the members before each word
  int count;

  /// The words that hold the integers below `size`.
  static Interval words_for(Index size) { return {0, divide_up(size, word_bits)}; }

  [[nodiscard]] STENCILCG_INLINE bool holds(unsigned n) const {
    return (words[n / word_bits] >> n % word_bits & 1U) != 0;
  }
  /// How many members are less.
  [[nodiscard]] STENCILCG_INLINE int number(unsigned n) const {
    return starts[n / word_bits] + count_ones(words[n / word_bits] & ((1U << n % word_bits) - 1));
  }
};

/// `word_from(first)` gives a bit for `first` and for each of the 31 integers after it.
template <class WordFrom>
Enumeration enumerate(const ExecutionSpace& space, Index size, const WordFrom& word_from,
                      Arena& arena) {
  const Interval all = Enumeration::words_for(size);
  auto* const words = arena.take<std::uint32_t>(all.end);
  int* const starts = arena.take<int>(all.end + 1);
  for_each_node(
      space, "stencilcg::multigrid::enumerate", all, KOKKOS_LAMBDA(int n) {
        words[n] = word_from(n * Enumeration::word_bits);
        starts[n] = count_ones(words[n]);
      });
  return {words, starts, static_cast<int>(exclusive_scan(space, starts, all.end))};
}

}  // namespace stencilcg::multigrid
