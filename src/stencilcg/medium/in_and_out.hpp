#pragma once

#include <array>
#include <cmath>
#include <concepts>

#include "stencilcg/backend.hpp"
#include "stencilcg/communicator.hpp"

namespace stencilcg::media {

/// A sum of flows of both signs, as the value of a Kokkos reduction.
struct InAndOut {
  double net = 0;
  double magnitudes = 0;
  /// The sum of each link times the value in it whose rounding changes its flow.
  double exposure = 0;

  STENCILCG_INLINE static InAndOut of(double inflow) { return {inflow, std::fabs(inflow)}; }
  STENCILCG_INLINE static InAndOut through(double link, double inflow, double rounded) {
    return {inflow, std::fabs(inflow), std::fabs(link * rounded)};
  }

  /// In several sums, which a CPU can keep in one register.
  template <class Value>
  STENCILCG_INLINE static InAndOut of(const Value* inflows, int count) {
    constexpr int lanes = on_gpu ? 1 : 8;
    double nets[lanes] = {};
    double sizes[lanes] = {};
    int n = 0;
    for (; n + lanes <= count; n += lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        nets[lane] += inflows[n + lane];
        sizes[lane] += std::fabs(inflows[n + lane]);
      }
    }
    InAndOut total;
    for (; n < count; ++n) total += of(inflows[n]);
    for (int lane = 0; lane < lanes; ++lane) total += InAndOut{nets[lane], sizes[lane]};
    return total;
  }

  /// All that enters, or all that leaves if that is more.
  [[nodiscard]] double gross() const { return magnitudes / 2 + std::abs(net) / 2; }

  // A template, because Kokkos before 3.7 adds volatile values.
  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, InAndOut> STENCILCG_INLINE friend void operator+=(
      Self& self, const Other& other) {
    self.net = self.net + other.net;
    self.magnitudes = self.magnitudes + other.magnitudes;
    self.exposure = self.exposure + other.exposure;
  }
};

inline InAndOut over_ranks(const Communicator& ranks, const InAndOut& own) {
  std::array sums{own.net, own.magnitudes, own.exposure};
  ranks.reduce(Reduction::sum, sums);
  return {sums[0], sums[1], sums[2]};
}

}  // namespace stencilcg::media
