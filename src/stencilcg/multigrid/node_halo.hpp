#pragma once

#include <memory>
#include <vector>

#include "stencilcg/comm/halo_buffers.hpp"
#include "stencilcg/multigrid/arena.hpp"

namespace stencilcg::multigrid {

/// The nodes that a rank sends to another, and the ghosts that it gets from it, in an order that
/// both know. On a periodic grid a rank may be its own neighbour.
struct Neighbour {
  int rank;
  std::vector<int> sent{};
  std::vector<int> ghosts{};
};

/// Fills the ghosts of a level's vectors.
class NodeHalo {
 public:
  /// One that does nothing, for a level that every rank holds whole.
  NodeHalo() = default;
  /// All ranks construct it together.
  NodeHalo(const ExecutionSpace& space, std::shared_ptr<HaloBuffers> buffers,
           std::vector<Neighbour> neighbours, Arena& arena);

  [[nodiscard]] const Communicator& ranks() const { return buffers_->ranks; }

  /// For ints, floats and doubles.
  template <class Value>
  void exchange(const ExecutionSpace& space, Value* values) const;

  /// The halo of the coarse level, whose ghosts start at `first_ghost`. It also gives each ghost of
  /// this level its parent. Nodes without one have -1.
  [[nodiscard]] NodeHalo coarsened(const ExecutionSpace& space, int* parents, int first_ghost,
                                   Arena& arena) const;

  /// Gives this rank's nodes new `numbers`.
  void renumber(const ExecutionSpace& space, const int* numbers);

  /// Takes those parents from the ghosts again.
  void orphan_ghosts(const ExecutionSpace& space, int* parents) const;

  /// The ghosts that other ranks fill.
  [[nodiscard]] Index remote_ghosts() const { return ghosts_.remote; }

 private:
  /// In the back end's memory: the nodes of other ranks, and then this rank's own.
  struct List {
    int* nodes = nullptr;
    Index remote = 0;
    Index count = 0;
  };

  List join_lists(const ExecutionSpace& space, std::vector<int> Neighbour::*which,
                  Arena& arena) const;
  static std::vector<int> values_at(const ExecutionSpace& space, const List& list,
                                    const int* values);

  std::shared_ptr<HaloBuffers> buffers_ = std::make_shared<HaloBuffers>();
  std::vector<Neighbour> neighbours_;
  List sent_, ghosts_;
  mutable std::vector<Message> sends_, receives_;
};

}  // namespace stencilcg::multigrid
