#pragma once

#include <cstdint>

#include "stencilcg/field.hpp"
#include "stencilcg/kernels/bits.hpp"

namespace stencilcg {

/// Which cells are fixed, for kernels: one bit for each place in a field's storage.
struct FixedMask {
  static constexpr int word_bits = 32;
  const std::uint32_t* words = nullptr;  ///< null if no cell is fixed

  /// The word that holds the bits of the pack at `offset`. A GPU waits for a load only when it uses
  /// the value, so kernels load this early and shift it late.
  [[nodiscard]] STENCILCG_INLINE std::uint32_t word(Index offset) const {
    return words == nullptr ? 0 : words[static_cast<std::uint64_t>(offset) / word_bits];
  }
  /// Those bits, from the lowest up.
  [[nodiscard]] STENCILCG_INLINE static std::uint32_t bits(std::uint32_t word, Index offset) {
    return word >> static_cast<std::uint32_t>(offset) % word_bits;
  }
  [[nodiscard]] STENCILCG_INLINE std::uint32_t bits(Index offset) const {
    return bits(word(offset), offset);
  }
  [[nodiscard]] STENCILCG_INLINE bool holds(Index offset) const { return (bits(offset) & 1U) != 0; }

  /// Calls `function(n)` for each n in `range` that is not fixed at `offset + n`.
  template <class Function>
  STENCILCG_INLINE void for_each_free(Index offset, Interval range,
                                      const Function& function) const {
    if (on_gpu || words == nullptr) {
      for (Index n = range.begin; n < range.end; ++n) {
        if (!on_gpu || !holds(offset + n)) function(n);
      }
    } else {
      for (Index n = range.begin, count = 0; n < range.end; n += count) {
        count = word_bits - (offset + n) % word_bits;
        count = count < range.end - n ? count : range.end - n;
        for_each_bit(~bits(offset + n) & ~0U >> (word_bits - count),
                     [&](int bit) { function(n + bit); });
      }
    }
  }
};

/// The cells that keep their first value. Their rows and columns are not part of the system.
/// Copies share the mask.
class FixedCells {
 public:
  /// None.
  FixedCells() = default;

  /// The cells where `marks` is not zero, for fields of this `layout`. All ranks construct it
  /// together.
  template <class Scalar>
  FixedCells(const ExecutionSpace& space, const Field<Scalar>& marks, const Layout& layout);

  /// On any rank.
  [[nodiscard]] bool any() const { return words_.size() > 0; }

  /// Whether a link may join a fixed cell to a free one.
  [[nodiscard]] bool linked() const { return any() && linked_; }
  /// The same cells, for an operator whose rows and columns hold only zeros there.
  [[nodiscard]] FixedCells without_links() const {
    FixedCells copy = *this;
    copy.linked_ = false;
    return copy;
  }

  /// It covers the ghosts that an exchange fills.
  [[nodiscard]] FixedMask mask() const { return {words_.data()}; }

  /// Sets a field of either precision to 1 in the `free` cells, or else in the fixed ones, and to 0
  /// in the others.
  template <class Scalar>
  void mark(const ExecutionSpace& space, bool free, Field<Scalar>& field) const;

  /// Sets `x` to zero in the fixed cells.
  template <class Scalar>
  void clear_fixed(const ExecutionSpace& space, Field<Scalar>& x) const {
    if (any()) copy(space, false, x, x);
  }
  /// Sets `to`, which may be `from`, to that in the fixed cells and to zero in the free ones.
  template <class Scalar>
  void copy_fixed(const ExecutionSpace& space, const Field<Scalar>& from, Field<Scalar>& to) const {
    copy(space, true, from, to);
  }

 private:
  template <class Scalar>
  void copy(const ExecutionSpace& space, bool fixed, const Field<Scalar>& from,
            Field<Scalar>& to) const;

  Layout layout_;
  Kokkos::View<std::uint32_t*, MemorySpace> words_;
  bool linked_ = true;
};

}  // namespace stencilcg
