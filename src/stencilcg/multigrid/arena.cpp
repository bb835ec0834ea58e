#include "stencilcg/multigrid/arena.hpp"

#include <algorithm>

#include "stencilcg/grid/memory.hpp"
#include "stencilcg/runtime/allocation.hpp"

namespace stencilcg::multigrid {

double Arena::bytes() const {
  double sum = 0;
  for (const Block& block : blocks_) sum += static_cast<double>(block.memory.size());
  return sum;
}

Arena::Mark Arena::mark() const {
  Mark mark;
  for (const Block& block : blocks_) mark.push_back(block.used);
  return mark;
}

void Arena::rewind(const Mark& mark) {
  for (std::size_t n = 0; n < blocks_.size(); ++n) blocks_[n].used = n < mark.size() ? mark[n] : 0;
}

void* Arena::take_bytes(Index bytes) {
  // Arrays of equal length must not begin in the same set of a cache.
  constexpr Index line = 128;
  const Index room = round_up(bytes, line) + 5 * line;
  auto block = std::ranges::find_if(
      blocks_, [&](const Block& some) { return some.used + room <= std::ssize(some.memory); });
  const bool grows = block == blocks_.end();
  if (ranks_.any(grows)) {
    constexpr Index least = Index{1} << 18;
    const Index size =
        std::max({room, blocks_.empty() ? expected_bytes_ : expected_bytes_ / 8, least});
    // Asking takes longer than a small problem's whole set-up.
    constexpr Index worth_asking = Index{1} << 24;
    if (ranks_.any(grows && size > worth_asking)) {
      require_memory({.backend = grows ? static_cast<double>(size) : 0}, ranks_);
    }
    if (grows) {
      block = blocks_.insert(blocks_.end(),
                             {allocate<decltype(Block::memory)>("stencilcg::multigrid", size)});
    }
  }
  return block->memory.data() + std::exchange(block->used, block->used + room);
}

}  // namespace stencilcg::multigrid
