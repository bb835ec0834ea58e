#include "stencilcg/io/vti_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>

namespace stencilcg {
namespace {

/// Each in the fewest digits that restore it, whatever the locale.
template <class Number>
std::string spaced(std::initializer_list<Number> numbers) {
  std::string text;
  for (const Number number : numbers) {
    std::array<char, 32> digits{};
    if (!text.empty()) text += ' ';
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }
  return text;
}

}  // namespace

std::string format_vti_header(const Extents& grid, const std::array<double, 3>& spacing,
                              int scalar_bytes) {
  const std::string extent =
      spaced<Index>({0, grid.height - 1, 0, grid.width - 1, 0, grid.zdim - 1});
  const std::string order = std::endian::native == std::endian::little ? "Little" : "Big";
  std::string text = "<?xml version='1.0'?>\n";
  text += "<VTKFile type='ImageData' version='1.0' byte_order='" + order +
          "Endian' header_type='UInt64'>\n";
  text += "<ImageData WholeExtent='" + extent + "' Origin='0 0 0' Spacing='" +
          spaced({spacing[0], spacing[1], spacing[2]}) + "'>\n";
  text += "<Piece Extent='" + extent + "'>\n<PointData Scalars='solution'>\n";
  text += "<DataArray Name='solution' type='Float" + std::to_string(8 * scalar_bytes) +
          "' format='appended' offset='0'/>\n";
  text += "</PointData>\n</Piece>\n</ImageData>\n<AppendedData encoding='raw'>\n_";
  // XML takes either quote, but some readers of VTK's files search for the double one.
  std::ranges::replace(text, '\'', '"');
  const std::uint64_t bytes = grid.cells() * scalar_bytes;
  return text.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
}

}  // namespace stencilcg
