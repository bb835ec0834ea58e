#pragma once

#include <cstdint>
#include <limits>

#include "stencilcg/grid/box.hpp"
#include "stencilcg/medium.hpp"
#include "stencilcg/operators/fixed_cells.hpp"

namespace stencilcg::media {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// A value for each cell of a segment. Kernels work on these, so that their inner loops need not
/// know an input's type.
struct Strip {
  static constexpr int longest = SegmentVisitor<void*>::length;

  Cell first;
  int length;
  double values[longest];

  STENCILCG_INLINE Strip(Index i, Index j, const Interval& k)
      : first{i, j, k.begin}, length(static_cast<int>(k.size())) {}

  /// A constant on a GPU, which keeps the value in a register.
  [[nodiscard]] STENCILCG_INLINE int size() const { return longest == 1 ? 1 : length; }
  [[nodiscard]] STENCILCG_INLINE Cell cell(int n) const { return {first.i, first.j, first.k + n}; }
  STENCILCG_INLINE double& operator[](int n) { return values[n]; }
  STENCILCG_INLINE double operator[](int n) const { return values[n]; }
};

/// A set of a rank's cells and their ghosts, for kernels.
struct CellSet {
  FixedMask mask{};
  Layout layout{};

  STENCILCG_INLINE bool operator()(const Cell& cell) const {
    return mask.holds(layout.offset(cell));
  }

  /// Calls `function(cell)` for those in a piece of a column that are not in the set.
  template <class Function>
  STENCILCG_INLINE void for_each_other(Index i, Index j, Interval k,
                                       const Function& function) const {
    mask.for_each_free(layout.offset(i, j, 0), k, [&](Index n) { function(Cell{i, j, n}); });
  }

  STENCILCG_INLINE void overwrite(Strip& strip, double value) const {
    if (mask.words == nullptr) return;
    const Index offset = layout.offset(strip.first);
    for (int n = 0; n < strip.size(); ++n) strip[n] = mask.holds(offset + n) ? value : strip[n];
  }
};

/// CellValues for kernels, in memory that an Input owns. A label without an entry reads as NaN.
struct ValueReader {
  const void* data = nullptr;  ///< null for a number
  ElementType type = ElementType::f64;
  Index strides[3] = {};
  double number = 0;
  const double* table = nullptr;  ///< the labels in rising order, and then their values
  int entries = 0;

  KOKKOS_INLINE_FUNCTION void read(Strip& strip) const {
    read(strip.first, strip.size(), strip.values);
  }

  KOKKOS_INLINE_FUNCTION double operator()(const Cell& cell) const {
    double value = 0;
    read(cell, 1, &value);
    return value;
  }

 private:
  static constexpr int few_labels = 4;

  KOKKOS_INLINE_FUNCTION void read(const Cell& first, int count, double* out) const {
    if (data == nullptr) {
      for (int n = 0; n < count; ++n) out[n] = number;
    } else {
      convert(first.i * strides[0] + first.j * strides[1] + first.k * strides[2], count, out);
    }
    if (table != nullptr) look_up(count, out);
  }

  KOKKOS_INLINE_FUNCTION void convert(Index offset, int count, double* out) const {
    switch (type) {
      case ElementType::f32:
        return convert<float>(offset, count, out);
      case ElementType::f64:
        return convert<double>(offset, count, out);
      case ElementType::i8:
        return convert<std::int8_t>(offset, count, out);
      case ElementType::i16:
        return convert<std::int16_t>(offset, count, out);
      case ElementType::i32:
        return convert<std::int32_t>(offset, count, out);
      case ElementType::i64:
        return convert<std::int64_t>(offset, count, out);
      case ElementType::u8:
        return convert<std::uint8_t>(offset, count, out);
      case ElementType::u16:
        return convert<std::uint16_t>(offset, count, out);
      case ElementType::u32:
        return convert<std::uint32_t>(offset, count, out);
      case ElementType::u64:
        return convert<std::uint64_t>(offset, count, out);
      case ElementType::boolean:
        // Pillow stores true as 255.
        convert<std::uint8_t>(offset, count, out);
        for (int n = 0; n < count; ++n) out[n] = out[n] != 0 ? 1 : 0;
    }
  }

  template <class Element>
  STENCILCG_INLINE void convert(Index offset, int count, double* out) const {
    const Element* const from = static_cast<const Element*>(data) + offset;
    const Index stride = strides[2];
    if (stride == 1) {
      for (int n = 0; n < count; ++n) out[n] = static_cast<double>(from[n]);
    } else {
      for (int n = 0; n < count; ++n) out[n] = static_cast<double>(from[n * stride]);
    }
  }

  STENCILCG_INLINE void look_up(int count, double* labels) const {
    // A CPU compares with a few labels in packs, where it would often guess a branch wrongly.
    if (!on_gpu && entries <= few_labels) {
      double keys[few_labels];
      double values[few_labels];
      for (int n = 0; n < few_labels; ++n) {
        keys[n] = n < entries ? table[n] : not_a_number;
        values[n] = n < entries ? table[entries + n] : not_a_number;
      }
      for (int n = 0; n < count; ++n) {
        double value = not_a_number;
        for (int entry = 0; entry < few_labels; ++entry)
          value = keys[entry] == labels[n] ? values[entry] : value;
        labels[n] = value;
      }
      return;
    }
    for (int n = 0, entry = 0; n < count; ++n) {
      // Most cells have the label of the one before.
      if (table[entry] != labels[n]) entry = last_entry_up_to(labels[n]);
      labels[n] = table[entry] == labels[n] ? table[entries + entry] : not_a_number;
    }
  }

  [[nodiscard]] STENCILCG_INLINE int last_entry_up_to(double label) const {
    int entry = 0;
    for (int left = entries; left > 1; left -= left / 2) {
      if (table[entry + left / 2] <= label) entry += left / 2;
    }
    return entry;
  }
};

}  // namespace stencilcg::media
