#include "stencilcg/multigrid/arena.hpp"

#include <algorithm>

#include "stencilcg/grid/memory.hpp"
#include "stencilcg/runtime/allocation.hpp"

namespace stencilcg::multigrid {
namespace {

constexpr Index line_bytes = 128;

}  // namespace

double Pool::bytes() const {
  double sum = 0;
  for (const Block& block : blocks_) sum += static_cast<double>(block.memory.size());
  return sum;
}

Pool::Block& Pool::block_with(Index room) {
  const auto found = std::ranges::find_if(blocks_, [&](const Block& block) {
    return block.used[0] + block.used[1] + room <= std::ssize(block.memory);
  });
  const bool grows = found == blocks_.end();
  if (!ranks_.any(grows)) return *found;

  constexpr Index least = Index{1} << 18;
  const Index size =
      round_up(std::max({room, blocks_.empty() ? expected_bytes_ : expected_bytes_ / 16, least}),
               line_bytes);
  // Asking takes longer than a small problem's whole set-up.
  constexpr Index worth_asking = Index{1} << 24;
  if (ranks_.any(grows && size > worth_asking)) {
    require_memory({.backend = grows ? static_cast<double>(size) : 0}, ranks_);
  }
  if (!grows) return *found;
  blocks_.push_back({allocate<decltype(Block::memory)>("stencilcg::multigrid", size)});
  return blocks_.back();
}

Arena::Mark Arena::mark() const {
  Mark mark;
  for (const Pool::Block& block : pool_.blocks_) mark.push_back(block.used.at(end_));
  return mark;
}

void Arena::rewind(const Mark& mark) {
  for (std::size_t n = 0; n < pool_.blocks_.size(); ++n) {
    pool_.blocks_[n].used.at(end_) = n < mark.size() ? mark[n] : 0;
  }
}

void* Arena::take_bytes(Index bytes) {
  // Arrays of equal length must not begin in the same set of a cache.
  const Index room = round_up(bytes, line_bytes) + 5 * line_bytes;
  Pool::Block& block = pool_.block_with(room);
  const Index used = block.used.at(end_) += room;
  return block.memory.data() + (end_ == low ? used - room : std::ssize(block.memory) - used);
}

}  // namespace stencilcg::multigrid
