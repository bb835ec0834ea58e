#pragma once

#include <bitset>

#include "stencilcg/grid/box.hpp"
#include "stencilcg/medium.hpp"
#include "stencilcg/runtime/tables.hpp"

namespace stencilcg::media {

/// Room for a small Result at each face.
struct FaceRoom {
  static constexpr std::size_t result_bytes = 3 * sizeof(double);
  Table<char> bytes = allocate<Table<char>>("stencilcg::medium::faces", face_count* result_bytes);
};

/// A reduction over each of some faces, for which a GPU is awaited only once.
template <class Result>
requires(sizeof(Result) <= FaceRoom::result_bytes) class FaceTotals {
 public:
  FaceTotals(const ExecutionSpace& space, const Grid& grid, const FaceRoom& room)
      : space_(space), grid_(grid), results_(reinterpret_cast<Result*>(room.bytes.data())) {}

  /// Queues the one of `function(cell)`.
  template <class Function>
  void add(const char* label, int face, const Function& function) {
    added_.set(face);
    const Kokkos::View<Result, MemorySpace> total(results_ + face);
    reduce_segments_into<Result>(space_, label, face_cells(grid_, face),
                                 EachCell<Function, Result>{function}, total);
  }

  /// Those of all ranks. The other faces have empty ones.
  [[nodiscard]] PerFace<Result> collect() const {
    PerFace<Result> totals{};
    if (added_.none()) return totals;
    const std::vector<Result> own = download(space_, results_, face_count);
    for (int n = 0; n < face_count; ++n) {
      if (added_[n]) totals[n] = over_ranks(grid_.ranks(), own[n]);
    }
    return totals;
  }

 private:
  const ExecutionSpace& space_;
  const Grid& grid_;
  Result* results_;
  std::bitset<face_count> added_;
};

}  // namespace stencilcg::media
