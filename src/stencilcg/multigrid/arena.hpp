#pragma once

#include <array>
#include <vector>

#include "stencilcg/backend.hpp"
#include "stencilcg/communicator.hpp"

namespace stencilcg::multigrid {

/// A few large blocks, from both ends of which arrays are handed out. A hierarchy has hundreds of
/// arrays, and on a GPU an allocation takes longer than the kernel that fills it.
class Pool {
 public:
  /// The first block will have room for `expected_bytes`.
  Pool(Communicator ranks, Index expected_bytes)
      : ranks_(std::move(ranks)), expected_bytes_(expected_bytes) {}

  [[nodiscard]] Index expected_bytes() const { return expected_bytes_; }
  [[nodiscard]] double bytes() const;

 private:
  friend class Arena;

  struct Block {
    Kokkos::View<std::byte*, MemorySpace> memory;
    std::array<Index, 2> used{};  ///< at each end
  };

  Block& block_with(Index room);

  Communicator ranks_;
  Index expected_bytes_;
  std::vector<Block> blocks_;
};

/// The stack of arrays at one end of a Pool. What it gives back, the other can use.
class Arena {
 public:
  enum End : std::uint8_t { low, high };

  Arena(Pool& pool, End end) : pool_(pool), end_(end) {}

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

  [[nodiscard]] const Pool& pool() const { return pool_; }

 private:
  void* take_bytes(Index bytes);

  Pool& pool_;
  End end_;
};

}  // namespace stencilcg::multigrid
