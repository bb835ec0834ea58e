#include "stencilcg/sparse/masked_product.hpp"

namespace stencilcg {

// The mask has no say: counting it would cost a pass and a wait, and compaction loses little on a
// full one.
MaskStrategy choose_mask_strategy(const ExecutionSpace& space, Index rows, Index entries) {
  // A GPU's threads that each walk a long row touch more lines than its cache holds.
  if (on_gpu && entries >= 16 * rows) return MaskStrategy::lanes_per_row;
  const Index rows_at_once =
      Index{detail::compacted_rows} * (space.concurrency() / detail::masked_team_size);
  return rows >= rows_at_once ? MaskStrategy::compaction : MaskStrategy::thread_per_row;
}

}  // namespace stencilcg
