#include "stencilcg/io/stored_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>

namespace stencilcg {
namespace {

template <class Element, bool Swap>
void decode(const char* source, Index stride, std::span<double> values) {
  for (double& value : values) {
    std::array<char, sizeof(Element)> bytes{};
    std::memcpy(bytes.data(), source, sizeof(Element));
    if constexpr (Swap) std::reverse(bytes.begin(), bytes.end());
    Element element{};
    std::memcpy(&element, bytes.data(), sizeof(Element));
    value = static_cast<double>(element);
    source += stride * sizeof(Element);
  }
}

/// Pillow stores true as 255.
void decode_bools(const char* source, Index stride, std::span<double> values) {
  for (Index n = 0; n < std::ssize(values); ++n) values[n] = source[n * stride] != 0 ? 1 : 0;
}

template <class Element>
StoredType stored_as(bool swap) {
  return {sizeof(Element), swap ? decode<Element, true> : decode<Element, false>};
}

}  // namespace

std::optional<StoredType> stored_type(const std::string& name) {
  const bool swap = name.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  const std::map<std::string, StoredType> known{{"f4", stored_as<float>(swap)},
                                                {"f8", stored_as<double>(swap)},
                                                {"i1", stored_as<std::int8_t>(swap)},
                                                {"u1", stored_as<std::uint8_t>(swap)},
                                                {"i2", stored_as<std::int16_t>(swap)},
                                                {"u2", stored_as<std::uint16_t>(swap)},
                                                {"i4", stored_as<std::int32_t>(swap)},
                                                {"u4", stored_as<std::uint32_t>(swap)},
                                                {"i8", stored_as<std::int64_t>(swap)},
                                                {"u8", stored_as<std::uint64_t>(swap)},
                                                {"b1", {1, decode_bools}}};
  const auto found = known.find(name.substr(name.find_first_of("<>|=") == 0 ? 1 : 0));
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace stencilcg
