#pragma once

// Measurements of the back end's memory. This header includes no Kokkos, but a Runtime must be
// alive. `array_bytes` is whole MiB; each function throws InputError if its arrays do not fit.

#include <string>
#include <vector>

#include "miniapp/bench/statistics.hpp"
#include "miniapp/deck/choices.hpp"
#include "stencilcg/validation/check.hpp"

namespace stencilcg::miniapp {

inline constexpr Index mebibyte = Index{1} << 20;

enum class Element : std::uint8_t { f32, f64, i32, i64 };

inline Names<Element> names(Element /*type*/) {
  return {
      {"f32", Element::f32}, {"f64", Element::f64}, {"i32", Element::i32}, {"i64", Element::i64}};
}

/// The time of one operation, whose result was verified.
struct Measurement {
  std::string name;
  Spread seconds;
  Index wrong_values = 0;
  Index bytes = 0;  ///< of the array or the block
  int passes = 1;   ///< how often that many bytes are moved, by all workers together
  int workers = 0;  ///< if each has a block of its own

  [[nodiscard]] double gb_per_s() const {
    return static_cast<double>(bytes) * passes / seconds.median / 1e9;
  }
  [[nodiscard]] Check check() const {
    return at_most("wrong_values", static_cast<double>(wrong_values), 0);
  }
};

/// Each way to copy one array to another. Ranks divide the arrays.
std::vector<Measurement> time_copies(Index array_bytes, const Repeats& repeats);

/// Read, write, the copies and triad.
std::vector<Measurement> time_streams(Element element, Index array_bytes, const Repeats& repeats);

/// Blocks from 8 bytes up to a worker's share of an array. A worker is a thread, or a GPU's team.
std::vector<Measurement> time_blocks(Index array_bytes, const Repeats& repeats);

/// Both directions, from 8 bytes up to a whole array.
std::vector<Measurement> time_host_transfers(Index array_bytes, const Repeats& repeats);

/// Of a launch and of a reduction.
std::vector<Measurement> time_latencies(const Repeats& repeats);

}  // namespace stencilcg::miniapp
