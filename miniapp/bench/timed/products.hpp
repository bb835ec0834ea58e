#pragma once

// Timings of matrix-vector products. This header includes no Kokkos, but timing needs a live
// Runtime.

#include <functional>
#include <optional>

#include "miniapp/bench/statistics.hpp"
#include "miniapp/deck/choices.hpp"

namespace stencilcg::miniapp {

enum class MaskPattern : std::uint8_t { blocks, random };

inline Names<MaskPattern> names(MaskPattern /*type*/) {
  return {{"blocks", MaskPattern::blocks}, {"random", MaskPattern::random}};
}

struct MaskCase {
  MaskPattern pattern;
  double density;
  MaskStrategy strategy;
};

struct ProductTiming {
  Format format;
  std::optional<MaskCase> mask{};  ///< with the strategy that ran
  double rows = 0;                 ///< that were computed
  double bytes = 0;                ///< that one product must move
  Spread seconds{};
  Spread seconds_with_transfers{};  ///< of x from the host, and of y back
  double wrong_values = 0;
};

/// Throws InputError unless the matrices fit in memory and in their indices.
void require_room_for_products(const Extents& grid, Precision precision);

/// Tells `report` of CSR, then of CSR under each of `masks`, and then of ELL and the stencil.
void time_products(const Extents& grid, Precision precision, const std::vector<MaskCase>& masks,
                   const Repeats& repeats, const std::function<void(const ProductTiming&)>& report);

}  // namespace stencilcg::miniapp
