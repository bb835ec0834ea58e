#pragma once

#include <filesystem>

#include "stencilcg/io/mapped_file.hpp"
#include "stencilcg/io/npy_array.hpp"

namespace stencilcg {

/// The array in a .npy file.
class NpyReader : public NpyArray {
 public:
  /// Throws InputError, naming the file and the cause, unless it holds a whole array.
  explicit NpyReader(const std::filesystem::path& path) : NpyReader(path, MappedFile(path)) {}

 private:
  NpyReader(const std::filesystem::path& path, MappedFile file);

  MappedFile file_;
};

}  // namespace stencilcg
