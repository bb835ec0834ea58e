#pragma once

// Small arrays on their way between the host and the back end. Each copy waits for its end.

#include <vector>

#include "stencilcg/runtime/allocation.hpp"

namespace stencilcg {

template <class Value>
using Table = Kokkos::View<Value*, MemorySpace>;

template <class Value>
Value* upload(const ExecutionSpace& space, const std::vector<Value>& values, Value* to) {
  Kokkos::deep_copy(space, Table<Value>(to, values.size()),
                    Kokkos::View<const Value*, Kokkos::HostSpace>(values.data(), values.size()));
  fence(space, "stencilcg::upload");
  return to;
}

template <class Value>
Table<Value> upload(const ExecutionSpace& space, const std::vector<Value>& values) {
  if (values.empty()) return {};
  auto table = allocate<Table<Value>>("stencilcg::table", values.size());
  upload(space, values, table.data());
  return table;
}

template <class Value>
std::vector<Value> download(const ExecutionSpace& space, const Value* values, Index count) {
  std::vector<Value> copy(count);
  Kokkos::deep_copy(space, Kokkos::View<Value*, Kokkos::HostSpace>(copy.data(), count),
                    Table<const Value>(values, count));
  fence(space, "stencilcg::download");
  return copy;
}

template <class Value>
std::vector<Value> download(const ExecutionSpace& space, const Table<Value>& table) {
  return download<Value>(space, table.data(), std::ssize(table));
}

}  // namespace stencilcg
