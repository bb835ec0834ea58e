#include "stencilcg/sparse/masked_product.hpp"

namespace stencilcg {

// The mask has no say, because counting it would cost a pass and a wait. Compaction loses little on
// a CPU whatever the mask, but gains on a GPU only where a few scattered rows are selected.
MaskStrategy choose_mask_strategy(const ExecutionSpace& space, Index rows, Index entries) {
  if (on_gpu) {
    // Threads that each walk a long row touch more lines than the cache holds.
    return entries >= 16 * rows ? MaskStrategy::lanes_per_row : MaskStrategy::thread_per_row;
  }
  const Index rows_at_once = Index{detail::compacted_rows} * space.concurrency();
  return rows >= rows_at_once ? MaskStrategy::compaction : MaskStrategy::thread_per_row;
}

}  // namespace stencilcg
