#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace stencilcg::miniapp {

using testing::HasSubstr;

/// A test with an empty folder of its own. File names are relative to it.
class ScratchTest : public testing::Test {
 protected:
  ScratchTest();
  ~ScratchTest() override;

  [[nodiscard]] std::filesystem::path path(const std::string& name = "") const;
  std::filesystem::path write(const std::string& name, const std::string& bytes);
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<double> read_array(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> file_names() const;

 private:
  std::filesystem::path folder_;
};

/// A version 1 .npy file, made without the library's writer.
std::string npy_bytes(const std::string& dictionary, const std::string& data);

/// The same for doubles in row-major order; `shape` is like "(2, 3)".
std::string npy_of(const std::string& shape, const std::vector<double>& values);

/// The message of the InputError that `action` throws.
std::string refusal(const std::function<void()>& action);

}  // namespace stencilcg::miniapp
