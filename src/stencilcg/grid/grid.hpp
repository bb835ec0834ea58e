#pragma once

#include "stencilcg/grid/decomposition.hpp"
#include "stencilcg/grid/exchange.hpp"
#include "stencilcg/grid/input_error.hpp"

namespace stencilcg {

/// A grid as its fields and operators know it: divided among ranks, with the buffers in which they
/// trade ghost columns. Copies share those.
class Grid : public Decomposition {
 public:
  /// Extents alone make a grid in one process. Throws InputError for invalid extents.
  // NOLINTNEXTLINE(google-explicit-constructor): one process should not have to think of ranks
  Grid(const Extents& whole, const Communicator& ranks = {}) : Grid(Decomposition(whole, ranks)) {}
  /// Divided as the caller's own data is.
  Grid(const Extents& whole, const Communicator& ranks, const Patch& own_part)
      : Grid(Decomposition(whole, ranks, own_part)) {}
  Grid(Index height, Index width, Index zdim) : Grid(Extents{height, width, zdim}) {}

  /// The same columns on the same ranks, with another length.
  [[nodiscard]] Grid with_zdim(Index zdim) const {
    return {{whole().height, whole().width, zdim}, ranks(), part()};
  }

  /// For the ghost columns of a field.
  [[nodiscard]] const Exchange& halo() const { return halo_; }

  [[nodiscard]] const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }

  /// A new exchange, for other arrays with this many bytes a column.
  [[nodiscard]] Exchange exchange(const Halo& halo, Index column_bytes) const {
    return Exchange::of_halo(
        mailbox_, [this](int rank) { return part(rank); }, plane(), halo, column_bytes);
  }

 private:
  explicit Grid(const Decomposition& decomposition)
      : Decomposition(decomposition),
        mailbox_(std::make_shared<Mailbox>(Mailbox{ranks()})),
        halo_(exchange({}, whole().zdim * Index{sizeof(double)})) {}

  std::shared_ptr<Mailbox> mailbox_;
  Exchange halo_;
};

/// Throws InputError unless the grids are equal and divided alike. `what` names the object that has
/// `given`.
inline void require_same(const Grid& expected, const Grid& given, const char* what) {
  require_same(expected.whole(), given.whole(), what);
  if (!expected.divided_like(given)) {
    throw InputError(std::string(what) + " is divided among the ranks in another way");
  }
}

}  // namespace stencilcg
