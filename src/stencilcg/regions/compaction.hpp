#pragma once

#include "stencilcg/runtime/tables.hpp"

namespace stencilcg::regions {

/// Lists in order the items of the numbers in `numbers`. `items_of(n, out)` returns how many n has,
/// and writes them unless `out` is null.
template <class Item, class ItemsOf>
Table<Item> compact(const ExecutionSpace& space, const char* label, const RangePolicy& numbers,
                    const ItemsOf& items_of) {
  Index count = 0;
  Kokkos::parallel_reduce(
      label, numbers, KOKKOS_LAMBDA(Index n, Index & sum) { sum += items_of(n, nullptr); }, count);
  auto list = allocate<Table<Item>>(label, count);
  if (count == 0) return list;
  Kokkos::parallel_scan(
      label, numbers, KOKKOS_LAMBDA(Index n, Index & before, bool last_pass) {
        before += items_of(n, last_pass ? list.data() + before : nullptr);
      });
  fence(space, label);
  return list;
}

}  // namespace stencilcg::regions
