#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace stencilcg {

/// A regular file's bytes, which the system pages in as they are read. Copies share the mapping.
class MappedFile {
 public:
  /// Throws InputError, naming the file, if it cannot be read.
  explicit MappedFile(const std::filesystem::path& path);

  [[nodiscard]] std::string_view bytes() const {
    return {static_cast<const char*>(mapping_.get()), size_};
  }

 private:
  std::shared_ptr<void> mapping_;
  std::size_t size_ = 0;
};

}  // namespace stencilcg
