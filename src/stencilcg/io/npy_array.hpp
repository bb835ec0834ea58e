#pragma once

#include <span>

#include "stencilcg/io/npy_header.hpp"

namespace stencilcg {

/// Reads parts of a .npy array of f32, f64, integers or bools, in either element and byte order.
class NpyArray {
 public:
  /// Refers to `bytes`. Throws InputError, naming the cause, unless they hold a whole array.
  explicit NpyArray(std::string_view bytes);

  [[nodiscard]] const Shape& shape() const { return header_.shape; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool fortran_order() const { return header_.fortran_order; }
  [[nodiscard]] bool holds_f32() const { return header_.type.ends_with("f4"); }

  /// Fills `values` with the elements numbered from `first` in row-major order.
  void read(Index first, std::span<double> values) const;
  /// The same in the file's own order.
  void read_as_stored(Index first, std::span<double> values) const;

  /// Converts elements that lie `stride` elements apart.
  using Decoder = void (*)(const char* source, Index stride, std::span<double> values);

 private:
  void require_inside(Index first, Index count) const;

  std::string_view data_;
  NpyHeader header_;
  Decoder decode_;
  Index element_bytes_;
  Index size_;
};

}  // namespace stencilcg
