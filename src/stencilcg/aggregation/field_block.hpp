#pragma once

#include <utility>

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/grid/field.hpp"

namespace stencilcg::aggregation {

/// The memory of many fields, in one piece: an allocation takes a GPU as long as several sweeps.
class FieldBlock {
 public:
  /// What a field of these extents takes of a block.
  static Index room(const Extents& extents) {
    constexpr Index line = 128 / sizeof(float);
    return divide_up(Layout::of<float>(extents).size(), line) * line;
  }

  FieldBlock(const ExecutionSpace& space, const char* label, Index all_room)
      : storage_(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), all_room),
        next_(storage_.data()) {
    if (on_gpu) set_zero(space, next_, all_room);
  }

  /// A field of zeros, which must not outlive the block.
  Field<float> take(const ExecutionSpace& space, const Grid& grid) {
    Field<float> field(grid, std::exchange(next_, next_ + room(grid.local())));
    // Each of a CPU's threads must first touch its own part of every field.
    if (!on_gpu) {
      advise_huge_pages(field.data(), field.layout().size() * sizeof(float));
      field.set_zero(space);
    }
    return field;
  }

 private:
  Kokkos::View<float*, MemorySpace> storage_;
  float* next_;
};

}  // namespace stencilcg::aggregation
