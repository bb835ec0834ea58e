#include "stencilcg/multigrid/node_halo.hpp"

#include <algorithm>

#include "stencilcg/multigrid/nodes.hpp"

namespace stencilcg::multigrid {
namespace {

/// to[to_nodes[n]] = from[from_nodes[n]], where a null list stands for 0, 1 and so on.
template <class Value>
void copy_nodes(const ExecutionSpace& space, Index count, const Value* from, const int* from_nodes,
                Value* to, const int* to_nodes) {
  if (count == 0) return;
  for_each_node(
      space, "stencilcg::multigrid::halo", {0, count}, KOKKOS_LAMBDA(int n) {
        to[to_nodes != nullptr ? to_nodes[n] : n] = from[from_nodes != nullptr ? from_nodes[n] : n];
      });
}

/// In ascending order, without -1.
std::vector<int> distinct(std::span<const int> parents) {
  std::vector<int> sorted;
  std::ranges::unique_copy(parents, std::back_inserter(sorted));
  std::erase(sorted, -1);
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

}  // namespace

NodeHalo::NodeHalo(const ExecutionSpace& space, std::shared_ptr<HaloBuffers> buffers,
                   std::vector<Neighbour> neighbours, Arena& arena)
    : buffers_(std::move(buffers)), neighbours_(std::move(neighbours)) {
  std::stable_partition(neighbours_.begin(), neighbours_.end(),
                        [&](const Neighbour& other) { return other.rank != ranks().rank(); });
  if (ranks().alone() && neighbours_.empty()) return;
  sent_ = join_lists(space, &Neighbour::sent, arena);
  ghosts_ = join_lists(space, &Neighbour::ghosts, arena);
  std::erase_if(neighbours_, [&](const Neighbour& other) { return other.rank == ranks().rank(); });
  if (ranks().alone()) return;
  const bool on_backend = ranks().transport().reaches_gpu_memory();
  buffers_->out.reserve(sent_.remote * Index{sizeof(double)}, on_backend);
  buffers_->in.reserve(ghosts_.remote * Index{sizeof(double)}, on_backend);
}

NodeHalo::List NodeHalo::join_lists(const ExecutionSpace& space, std::vector<int> Neighbour::*which,
                                    Arena& arena) const {
  std::vector<int> nodes;
  Index remote = 0;
  for (const Neighbour& other : neighbours_) {
    nodes.insert(nodes.end(), (other.*which).begin(), (other.*which).end());
    if (other.rank != ranks().rank()) remote = std::ssize(nodes);
  }
  return {upload(space, nodes, arena.take<int>(std::ssize(nodes))), remote, std::ssize(nodes)};
}

template <class Value>
void NodeHalo::exchange(const ExecutionSpace& space, Value* values) const {
  copy_nodes(space, sent_.count - sent_.remote, values, sent_.nodes + sent_.remote, values,
             ghosts_.nodes + ghosts_.remote);
  if (neighbours_.empty()) return;
  fence(space, "stencilcg::multigrid::halo");
  const Kokkos::Timer timer;
  auto* const out = static_cast<Value*>(buffers_->out.data());
  auto* const in = static_cast<Value*>(buffers_->in.data());
  copy_nodes(space, sent_.remote, values, sent_.nodes, out, nullptr);
  const auto list = [&](std::vector<Message>& messages, Value* next, auto which) {
    messages.clear();
    for (const Neighbour& other : neighbours_) {
      const std::span part(next, (other.*which).size());
      messages.push_back({other.rank, std::as_writable_bytes(part)});
      next += part.size();
    }
  };
  list(sends_, out, &Neighbour::sent);
  list(receives_, in, &Neighbour::ghosts);
  fence(space, "stencilcg::multigrid::packed");
  ranks().transport().post(sends_, receives_);
  ranks().transport().wait();
  copy_nodes(space, ghosts_.remote, in, nullptr, values, ghosts_.nodes);
  ranks().traffic().halo_seconds += timer.seconds();
}

std::vector<int> NodeHalo::values_at(const ExecutionSpace& space, const List& list,
                                     const int* values) {
  const auto packed =
      allocate<Kokkos::View<int*, MemorySpace>>("stencilcg::multigrid", list.remote);
  copy_nodes(space, list.remote, values, list.nodes, packed.data(), nullptr);
  return download(space, packed.data(), list.remote);
}

// Both ends of a message know the parents of its nodes, so both can list those in the same order.
NodeHalo NodeHalo::coarsened(const ExecutionSpace& space, int* parents, int first_ghost,
                             Arena& arena) const {
  exchange(space, parents);
  if (ranks().alone()) return {};
  const std::vector<int> of_sent = values_at(space, sent_, parents);
  std::vector<int> of_ghosts = values_at(space, ghosts_, parents);
  std::span<const int> sent(of_sent);
  std::span<int> ghosts(of_ghosts);
  std::vector<Neighbour> coarse;
  for (const Neighbour& fine : neighbours_) {
    const std::vector<int> remote = distinct(ghosts.first(fine.ghosts.size()));
    for (int& parent : ghosts.first(fine.ghosts.size())) {
      if (parent < 0) continue;
      parent =
          first_ghost + static_cast<int>(std::ranges::lower_bound(remote, parent) - remote.begin());
    }
    Neighbour other{fine.rank, distinct(sent.first(fine.sent.size())), remote};
    for (int& ghost : other.ghosts) ghost = first_ghost++;
    coarse.push_back(std::move(other));
    sent = sent.subspan(fine.sent.size());
    ghosts = ghosts.subspan(fine.ghosts.size());
  }
  const auto renumbered =
      allocate<Kokkos::View<int*, MemorySpace>>("stencilcg::multigrid", ghosts_.remote);
  copy_nodes(space, ghosts_.remote, upload(space, of_ghosts, renumbered.data()), nullptr, parents,
             ghosts_.nodes);
  fence(space, "stencilcg::multigrid::coarse_halo");
  return {space, buffers_, std::move(coarse), arena};
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes a list
void NodeHalo::renumber(const ExecutionSpace& space, const int* numbers) {
  copy_nodes(space, sent_.count, numbers, sent_.nodes, sent_.nodes, nullptr);
}

void NodeHalo::orphan_ghosts(const ExecutionSpace& space, int* parents) const {
  const int* const ghosts = ghosts_.nodes;
  if (ghosts_.count == 0) return;
  for_each_node(
      space, "stencilcg::multigrid::orphan", {0, ghosts_.count},
      KOKKOS_LAMBDA(int n) { parents[ghosts[n]] = -1; });
}

template void NodeHalo::exchange(const ExecutionSpace&, int*) const;
template void NodeHalo::exchange(const ExecutionSpace&, float*) const;
template void NodeHalo::exchange(const ExecutionSpace&, double*) const;

}  // namespace stencilcg::multigrid
