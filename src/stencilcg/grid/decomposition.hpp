#pragma once

#include <array>
#include <memory>
#include <vector>

#include "stencilcg/grid/communicator.hpp"
#include "stencilcg/grid/patch.hpp"

namespace stencilcg {

/// Which columns of a grid each rank holds. A rank's part may be empty.
class Decomposition {
 public:
  /// In even parts. Throws InputError for invalid extents.
  Decomposition(const Extents& whole, const Communicator& ranks);
  /// In the parts that the ranks name. Throws InputError unless they cover each column once.
  Decomposition(const Extents& whole, const Communicator& ranks, const Patch& own_part);

  [[nodiscard]] const Extents& whole() const { return whole_; }
  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] Patch plane() const { return Patch::whole(whole_); }

  /// This rank's columns, by their indices in the whole grid.
  [[nodiscard]] const Patch& part() const { return part_; }
  [[nodiscard]] const Patch& part(int rank) const { return (*parts_)[rank]; }
  /// The same answer on every rank.
  [[nodiscard]] bool divided_like(const Decomposition& other) const {
    return parts_ == other.parts_ || *parts_ == *other.parts_;
  }
  /// The part and the columns next to it.
  [[nodiscard]] Patch surroundings() const { return part_.grown(plane()); }
  [[nodiscard]] Extents local() const { return {part_.i.size(), part_.j.size(), whole_.zdim}; }

  /// The columns that have no neighbour on another rank, counted from the part's corner.
  [[nodiscard]] Patch interior() const {
    const auto [i, j] = part_.core(plane());
    return {{i.begin - part_.i.begin, i.end - part_.i.begin},
            {j.begin - part_.j.begin, j.end - part_.j.begin}};
  }

  /// The other columns, counted likewise, in four strips that may be empty.
  [[nodiscard]] std::array<Patch, 4> rim() const {
    return Patch::whole(local()).without(interior());
  }

 private:
  Extents whole_;
  Communicator ranks_;
  std::shared_ptr<const std::vector<Patch>> parts_;
  Patch part_;
};

}  // namespace stencilcg
