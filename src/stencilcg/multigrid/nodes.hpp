#pragma once

// How kernels walk the nodes of a level: one at a time in the set-up, and in packs in a cycle.

#include <algorithm>
#include <vector>

#include "stencilcg/communicator.hpp"
#include "stencilcg/kernels/loop_hints.hpp"
#include "stencilcg/kernels/sums.hpp"
#include "stencilcg/multigrid/node_pack.hpp"
#include "stencilcg/patch.hpp"
#include "stencilcg/runtime/tables.hpp"
#include "stencilcg/runtime/tasks.hpp"
#include "stencilcg/runtime/threads.hpp"

namespace stencilcg::multigrid {
namespace detail {

inline auto gpu_policy(const ExecutionSpace& space, const Interval& threads) {
  return lightweight(Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<int>>(
      space, threads.begin, threads.end));
}

/// The nodes in one run for each thread that is worth waking.
struct Runs {
  Interval nodes;
  Index count;

  Runs(const ExecutionSpace& space, const Interval& all, Index work)
      : nodes(all), count(std::clamp<Index>(all.size() * work / 1024, 1, thread_count(space))) {}

  /// Runs begin at whole packs.
  [[nodiscard]] int start(Index run) const {
    return static_cast<int>(
        std::min(nodes.end, nodes.begin + round_up(nodes.size() * run / count, node_alignment)));
  }

  /// Calls `function(begin, end)` for each.
  template <class Function>
  void visit(const ExecutionSpace& space, const char* label, const Function& function) const {
    for_each_task(space, label, count, [&](Index run) { function(start(run), start(run + 1)); });
  }

  template <class Result, class Function>
  Result reduce(const ExecutionSpace& space, const char* label, const Function& function) const {
    if (!worth_launch(space, count)) return function(start(0), start(count));
    Result result;
    Kokkos::parallel_reduce(
        label, Kokkos::RangePolicy<ExecutionSpace>(space, 0, count, Kokkos::ChunkSize(1)),
        [&](Index run, Result& partial) { partial += function(start(run), start(run + 1)); },
        result);
    return result;
  }
};

// A CPU's loops over packs. Each takes a copy of its kernel, which no store can change.

template <class AnyPack, class Kernel>
void visit_packs(const Kernel& kernel, int begin, int end) {
  const Kernel own = kernel;
  for (int n = begin; n < end; n += AnyPack::span) own(AnyPack{n});
}

template <class AnyPack, int Count, class Kernel>
Totals<Count> sum_of_packs(const Kernel& kernel, int begin, int end) {
  const Kernel own = kernel;
  Sums<Count, AnyPack::span> sums;
  for (int n = begin; n < end; n += AnyPack::span) own(AnyPack{n}, sums);
  return sums.totals();
}

template <class Result, class Function>
struct Joining {
  Function function;
  KOKKOS_FUNCTION void operator()(int n, Result& partial) const { partial += function(n); }
};

/// Gives a GPU's thread its pack.
template <class AnyPack, class Kernel>
struct PackOfThread {
  int begin;
  Kernel kernel;

  template <class... Sums>
  KOKKOS_FUNCTION void operator()(int thread, Sums&... sums) const {
    const unsigned lane = static_cast<unsigned>(thread) % AnyPack::lane_stride;
    const unsigned warp = static_cast<unsigned>(thread) / AnyPack::lane_stride;
    kernel(AnyPack{begin + static_cast<int>(warp * AnyPack::span + lane)}, sums...);
  }

  static int count(const Interval& nodes) {
    return static_cast<int>(nodes.size() / AnyPack::span * AnyPack::lane_stride);
  }
};

/// All threads move through the nodes together, so that a stencil finds its neighbours in the
/// cache. Kokkos would give each block a range of its own.
template <class AnyPack, int Count, class Kernel>
struct SumsOfThread {
  PackOfThread<AnyPack, Kernel> kernel;
  int packs, threads;

  SumsOfThread(const ExecutionSpace& space, const Interval& nodes, const Kernel& given)
      : kernel{static_cast<int>(nodes.begin), given},
        packs(kernel.count(nodes)),
        threads(std::min(packs, thread_count(space) / 2)) {}

  [[nodiscard]] auto policy(const ExecutionSpace& space) const {
    return gpu_policy(space, Interval{0, threads});
  }

  KOKKOS_FUNCTION void operator()(int thread, Totals<Count>& partial) const {
    Sums<Count, 1> sums;
    for (int pack = thread; pack < packs; pack += threads) kernel(pack, sums);
    partial += sums.totals();
  }
};

}  // namespace detail

/// Calls `function(n)` for every node, in any order. Unless the calls are `Independent`, they may
/// share memory as threads do. `work` is that of a node, in those of a simple kernel.
template <bool Independent = false, class Function>
void for_each_node(const ExecutionSpace& space, const char* label, const Interval& nodes,
                   const Function& function, Index work = 1) {
  if constexpr (on_gpu) {
    Kokkos::parallel_for(label, detail::gpu_policy(space, nodes), function);
  } else {
    detail::Runs(space, nodes, work).visit(space, label, [&](int begin, int end) STENCILCG_FLATTEN {
      // A copy, which the compiler knows that no store changes.
      const Function own = function;
      // NOLINTNEXTLINE(bugprone-branch-clone): they differ in the hint
      if constexpr (Independent) {
        STENCILCG_INDEPENDENT
        for (int n = begin; n < end; ++n) own(n);
      } else {
        for (int n = begin; n < end; ++n) own(n);
      }
    });
  }
}

/// Joins what `function(n)` returns for this rank's nodes.
template <class Result, class Function>
Result reduce_nodes(const ExecutionSpace& space, const char* label, const Interval& nodes,
                    const Function& function) {
  if constexpr (on_gpu) {
    Result result;
    Kokkos::parallel_reduce(label, detail::gpu_policy(space, nodes),
                            detail::Joining<Result, Function>{function}, result);
    return result;
  } else {
    return detail::Runs(space, nodes, 1)
        .reduce<Result>(space, label, [&](int begin, int end) STENCILCG_FLATTEN {
          const Function own = function;
          Result result;
          for (int n = begin; n < end; ++n) result += own(n);
          return result;
        });
  }
}

/// Calls `kernel(pack)` for each pack.
template <class AnyPack, class Kernel>
void for_each_pack(const ExecutionSpace& space, const char* label, const Interval& nodes,
                   const Kernel& kernel) {
  if constexpr (on_gpu) {
    using Threads = detail::PackOfThread<AnyPack, Kernel>;
    for_each_node(space, label, Interval{0, Threads::count(nodes)},
                  Threads{static_cast<int>(nodes.begin), kernel});
  } else {
    detail::Runs(space, nodes, 1).visit(space, label, [&](int begin, int end) {
      detail::visit_packs<AnyPack>(kernel, begin, end);
    });
  }
}

/// Calls `kernel(pack, sums)` for each pack, and returns the totals of all ranks.
template <class AnyPack, int Count, class Kernel>
Totals<Count> sum_packs(const ExecutionSpace& space, const char* label, const Interval& nodes,
                        const Kernel& kernel, const Communicator& ranks) {
  Totals<Count> totals;
  if constexpr (on_gpu) {
    const detail::SumsOfThread<AnyPack, Count, Kernel> sums(space, nodes, kernel);
    Kokkos::parallel_reduce(label, sums.policy(space), sums, totals);
  } else {
    const auto of_run = [&](int begin, int end) {
      return detail::sum_of_packs<AnyPack, Count>(kernel, begin, end);
    };
    totals = detail::Runs(space, nodes, 1).reduce<Totals<Count>>(space, label, of_run);
  }
  ranks.reduce(Reduction::sum, totals.values);
  return totals;
}

/// Leaves those totals in the back end's memory, so that a lone GPU need not wait.
template <class AnyPack, int Count, class Kernel>
void sum_packs(const ExecutionSpace& space, const char* label, const Interval& nodes,
               const Kernel& kernel, const Communicator& ranks, Totals<Count>* kept) {
  if constexpr (on_gpu) {
    const Kokkos::View<Totals<Count>, MemorySpace> result(kept);
    if (!ranks.alone()) {
      return Kokkos::deep_copy(space, result,
                               sum_packs<AnyPack, Count>(space, label, nodes, kernel, ranks));
    }
    const detail::SumsOfThread<AnyPack, Count, Kernel> sums(space, nodes, kernel);
    Kokkos::parallel_reduce(label, sums.policy(space), sums, result);
  } else {
    *kept = sum_packs<AnyPack, Count>(space, label, nodes, kernel, ranks);
  }
}

/// Replaces each of `count` values by the sum of those before it, and stores their total after
/// them. Returns that total.
Index exclusive_scan(const ExecutionSpace& space, int* values, Index count);

template <class Value>
void fill(const ExecutionSpace& space, Value* values, Index count, Value value) {
  for_each_node(
      space, "stencilcg::multigrid::fill", {0, count}, KOKKOS_LAMBDA(int n) { values[n] = value; });
}

}  // namespace stencilcg::multigrid
