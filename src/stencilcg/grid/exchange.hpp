#pragma once

#include <functional>
#include <memory>

#include "stencilcg/grid/mailbox.hpp"
#include "stencilcg/grid/patch.hpp"

namespace stencilcg {

/// Where an array in the back end's memory keeps column (i, j): `length` values in each layer.
template <class Scalar>
struct ColumnArray {
  Scalar* data;
  Index origin;  ///< where column (0, 0) would lie
  Index row_stride;
  Index column_stride;
  Index length = column_stride;
  int layers = 1;
  Index layer_stride = 0;
  const int* layer_numbers = nullptr;  ///< in the back end's memory; null for 0, 1 and so on

  /// For values that consist of Scalars.
  template <class Value>
  static ColumnArray of(const PatchArray<Value>& array) {
    constexpr Index words = sizeof(Value) / sizeof(Scalar);
    return {reinterpret_cast<Scalar*>(array.data), array.origin * words, array.width * words,
            words};
  }
};

/// Which of the columns around its own a rank needs.
struct Halo {
  using Filter = std::function<bool(Index i, Index j)>;

  Index depth = 1;
  bool corners = false;
  Filter only{};  ///< if set, picks some of them
};

/// Columns for or from another rank.
struct Delivery {
  int rank;
  Patch patch;
};

/// Copies columns from the ranks that own them to those that need them. Ranks take part together,
/// in one exchange at a time. A default one, and any of a rank alone, does nothing.
class Exchange {
 public:
  /// The columns that each rank owns.
  using Owners = std::function<Patch(int rank)>;

  Exchange() = default;
  /// `column_bytes` is the most that one column will have, in all its layers.
  static Exchange of(const std::shared_ptr<Mailbox>& mailbox, std::span<const Delivery> sends,
                     std::span<const Delivery> receives, Index column_bytes,
                     const Halo::Filter& only = {});
  static Exchange of_halo(const std::shared_ptr<Mailbox>& mailbox, const Owners& owned,
                          const Patch& plane, const Halo& halo, Index column_bytes);
  /// Gives every rank all columns, which must take less than 2 GiB.
  static Exchange of_all(const std::shared_ptr<Mailbox>& mailbox, const Owners& owned,
                         Index column_bytes);

  /// Between these two, other work may go on that leaves the halo alone.
  template <class Scalar>
  void start(const ExecutionSpace& space, const ColumnArray<Scalar>& array) const;
  template <class Scalar>
  void finish(const ExecutionSpace& space, const ColumnArray<Scalar>& array) const;

  template <class Scalar>
  void run(const ExecutionSpace& space, const ColumnArray<Scalar>& array) const {
    start(space, array);
    finish(space, array);
  }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stencilcg
