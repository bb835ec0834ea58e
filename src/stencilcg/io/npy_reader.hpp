#pragma once

#include <filesystem>
#include <span>

#include "stencilcg/io/mapped_file.hpp"
#include "stencilcg/io/npy_header.hpp"

namespace stencilcg {

/// Reads parts of a .npy array of f32, f64, integers or bools, in either element and byte order.
class NpyReader {
 public:
  /// Throws InputError, naming the file and the cause, unless it holds a whole array.
  explicit NpyReader(const std::filesystem::path& path);

  [[nodiscard]] const Shape& shape() const { return header_.shape; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool holds_f32() const { return header_.type.ends_with("f4"); }

  /// Fills `values` with the elements numbered from `first` in row-major order.
  void read(Index first, std::span<double> values) const;

  /// Converts elements that lie `stride` elements apart.
  using Decoder = void (*)(const char* source, Index stride, std::span<double> values);

 private:
  MappedFile file_;
  std::string_view data_;
  NpyHeader header_;
  Decoder decode_ = nullptr;
  Index element_bytes_ = 0;
  Index size_ = 0;
};

}  // namespace stencilcg
