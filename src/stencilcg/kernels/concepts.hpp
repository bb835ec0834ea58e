#pragma once

// What kernels must provide. A kernel says what happens at one pack, and nothing of threads.

#include <concepts>

#include "stencilcg/kernels/site.hpp"
#include "stencilcg/kernels/sums.hpp"

namespace stencilcg {

template <class Kernel>
concept GridKernel = requires(const Kernel& kernel, Index column_number) {
  requires std::floating_point<typename Kernel::Real>;  // the type that it computes in
  { Kernel::sum_count } -> std::convertible_to<int>;
  // A CPU visits short columns in Spans, each both the site and the argument of column().
  { Kernel::takes_spans } -> std::convertible_to<bool>;
  // Whether each pack has coefficients of its own, which take a GPU many registers.
  { Kernel::varies_along_k } -> std::convertible_to<bool>;
  // What all packs of a column share.
  kernel.template column<2>(column_number);
};

/// Stand-ins for the arguments that a kernel will be given.
template <GridKernel Kernel>
struct KernelArguments {
  Site<typename Kernel::Real, 2> site;
  decltype(std::declval<Kernel>().template column<2>(Index{})) column;
  Star<Pack<typename Kernel::Real, 2>> neighbourhood;
  Sums<Kernel::sum_count, 2> sums;
};

template <class Kernel>
concept PlainKernel = GridKernel<Kernel> &&
    requires(const Kernel& kernel, KernelArguments<Kernel>& in) {
  kernel(in.site, in.column, in.sums);
};

/// Two stencil operations in one pass over memory. update() computes a target field from a source,
/// and measure() takes sums over the target, such as p.Ap, while that is still in cache.
template <class Kernel>
concept FusedKernel = GridKernel<Kernel> && requires(Kernel& kernel, KernelArguments<Kernel>& in,
                                                     typename Kernel::State& state, bool owned) {
  typename Kernel::Before;  // the kernel that it follows
  kernel.table.around(in.site, kernel.source);
  kernel.begin(state);       // on each thread's copy
  kernel.prefetch(Index{});  // hints at what fetch() loads at an offset
  // Only the call that has `owned` a pack may store or sum. fetch() loads the other fields.
  in.site.store(kernel.target,
                kernel.update(in.site, in.column, in.neighbourhood, kernel.fetch(in.site, owned),
                              kernel.fixed_word(in.site), owned, in.sums));
  kernel.measure(in.site, in.column, in.neighbourhood, kernel.fixed_word(in.site), in.sums);
  Kernel::finish(state, in.sums.totals());
};

}  // namespace stencilcg
