#pragma once

#include <concepts>

#include "stencilcg/grid/pack.hpp"

namespace stencilcg {

/// The totals of a sweep, as the value of a Kokkos reduction.
template <int Count>
struct Totals {
  double values[Count > 0 ? Count : 1] = {};

  KOKKOS_FORCEINLINE_FUNCTION double operator[](int n) const { return values[n]; }

  // A template, because Kokkos before 3.7 adds volatile values.
  template <class Self, class Other>
  requires std::same_as<std::remove_cv_t<Self>, Totals> KOKKOS_FORCEINLINE_FUNCTION friend void
  operator+=(Self& self, const Other& other) {
    for (int n = 0; n < Count; ++n) self.values[n] = self.values[n] + other.values[n];
  }
};

/// One thread's running sums of packs, in double precision.
template <int Count, int Lanes>
class Sums {
 public:
  template <class AnyPack>
  KOKKOS_FORCEINLINE_FUNCTION void add(int n, const AnyPack& terms) {
    add_from<0>(partial_[n], terms);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Totals<Count> totals() const {
    Totals<Count> totals;
    for (int n = 0; n < Count; ++n) {
      for (int lane = 0; lane < width; ++lane) totals.values[n] += partial_[n][lane];
    }
    return totals;
  }

 private:
  // A CPU keeps its lanes apart to the end; a GPU thread has no registers to spare for that.
  static constexpr int width = on_gpu ? 1 : Lanes < max_lanes<double> ? Lanes : max_lanes<double>;

  template <int First, class AnyPack>
  KOKKOS_FORCEINLINE_FUNCTION static void add_from(Pack<double, width>& sum, const AnyPack& terms) {
    sum = sum + convert<double>(slice<First, width>(terms, terms));
    if constexpr (First + width < Lanes) add_from<First + width>(sum, terms);
  }

  Pack<double, width> partial_[Count > 0 ? Count : 1] = {};
};

}  // namespace stencilcg
