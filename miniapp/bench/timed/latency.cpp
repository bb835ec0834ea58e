#include "miniapp/bench/timed/arrays.hpp"
#include "miniapp/bench/timed/memory.hpp"

namespace stencilcg::miniapp {
namespace {

constexpr Index latency_calls = 500;

/// Work for a few teams or threads, and too little to take any time.
constexpr Index latency_items = 64;

void increment(const ExecutionSpace& space, const Array<Index>& counters) {
  Kokkos::parallel_for(
      "stencilcg::bench::launch", Range(space, 0, latency_items),
      KOKKOS_LAMBDA(Index n) { ++counters(n); });
}

Index total(const ExecutionSpace& space, const Array<Index>& values) {
  Index result = 0;
  Kokkos::parallel_reduce(
      "stencilcg::bench::reduction", Range(space, 0, latency_items),
      KOKKOS_LAMBDA(Index n, Index & sum) { sum += values(n); }, result);
  return result;
}

Measurement time_launch(const char* name, bool wait, const Repeats& repeats) {
  const ExecutionSpace space;
  const auto counters = make_array<Index>(space, latency_items * sizeof(Index));
  Index launches = 0;
  const Spread seconds = time_calls(space, repeats, latency_calls, [&] {
    increment(space, counters);
    if (wait) fence(space, "stencilcg::bench::launch");
    ++launches;
  });
  return {name, seconds, count_wrong(space, counters, {launches, 0})};
}

Measurement time_reduction(const Repeats& repeats) {
  const ExecutionSpace space;
  const Sawtooth values{1, 1};
  const auto array = make_array<Index>(space, latency_items * sizeof(Index), values);
  Index wrong = 0;
  const Spread seconds = time_calls(space, repeats, latency_calls, [&] {
    wrong += total(space, array) == values.sum(latency_items) ? 0 : 1;
  });
  return {"reduction to the host", seconds, wrong};
}

}  // namespace

std::vector<Measurement> time_latencies(const Repeats& repeats) {
  return {time_launch("launch, queued", false, repeats),
          time_launch("launch and fence", true, repeats), time_reduction(repeats)};
}

}  // namespace stencilcg::miniapp
