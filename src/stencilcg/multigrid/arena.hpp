#pragma once

#include <vector>

#include "stencilcg/backend.hpp"
#include "stencilcg/communicator.hpp"

namespace stencilcg::multigrid {

/// Hands out arrays from a few large blocks. A hierarchy has hundreds of them, and on a GPU an
/// allocation takes longer than the kernel that fills it.
class Arena {
 public:
  /// The first block will have room for `expected_bytes`.
  Arena(Communicator ranks, Index expected_bytes)
      : ranks_(std::move(ranks)), expected_bytes_(expected_bytes) {}

  /// Room that may hold anything. All ranks call it together, and all throw InputError if one is
  /// out of memory.
  template <class Value>
  Value* take(Index count) {
    return static_cast<Value*>(take_bytes(count * Index{sizeof(Value)}));
  }

  /// What has been taken so far.
  using Mark = std::vector<Index>;
  [[nodiscard]] Mark mark() const;
  /// Ends the life of all arrays taken since, and keeps the blocks.
  void rewind(const Mark& mark = {});

  [[nodiscard]] Index expected_bytes() const { return expected_bytes_; }
  [[nodiscard]] double bytes() const;

 private:
  struct Block {
    Kokkos::View<std::byte*, MemorySpace> memory;
    Index used = 0;
  };

  void* take_bytes(Index bytes);

  Communicator ranks_;
  Index expected_bytes_;
  std::vector<Block> blocks_;
};

}  // namespace stencilcg::multigrid
