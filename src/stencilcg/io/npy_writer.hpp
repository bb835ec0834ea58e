#pragma once

#include <bit>
#include <span>

#include "stencilcg/io/npy_header.hpp"
#include "stencilcg/io/output_file.hpp"

namespace stencilcg {

/// Writes a .npy array of floats or doubles in parts. The file appears on commit().
template <class Scalar>
class NpyWriter {
 public:
  NpyWriter(const std::filesystem::path& path, const Shape& shape) : file_(path) {
    const std::string type = std::endian::native == std::endian::little ? "<f" : ">f";
    file_.write(format_npy_header({type + std::to_string(sizeof(Scalar)), false, shape}));
  }

  /// Takes the next elements in row-major order.
  void append(std::span<const Scalar> values) {
    file_.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  void commit() { file_.commit(); }

 private:
  OutputFile file_;
};

}  // namespace stencilcg
