#include "stencilcg/grid/exchange.hpp"

#include <cstring>

#include "stencilcg/grid/tasks.hpp"

namespace stencilcg {
namespace detail {

/// The columns that go to or come from other ranks, rank after rank.
struct ColumnList {
  std::vector<ColumnIndex> places;
  std::vector<std::pair<int, Index>> counts;

  ColumnList(std::span<const Delivery> deliveries, const Halo::Filter& only) {
    for (const auto& [rank, patch] : deliveries) add(rank, patch, only);
  }

  void add(int rank, const Patch& patch, const Halo::Filter& only) {
    const Index before = std::ssize(places);
    for (Index i = patch.i.begin; i < patch.i.end; ++i) {
      for (Index j = patch.j.begin; j < patch.j.end; ++j) {
        if (!only || only(i, j)) places.push_back({i, j});
      }
    }
    counts.emplace_back(rank, std::ssize(places) - before);
  }
};

/// Copies each listed column between an array and a buffer: a value a thread on a GPU.
template <class Scalar, bool ToBuffer>
struct CopyColumns {
  ColumnArray<Scalar> array;
  const ColumnIndex* places;
  Scalar* buffer;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    const Index entry = on_gpu ? item / array.length / array.layers : item;
    const ColumnIndex place = places[entry];
    Scalar* const column = array.column(place.i, place.j);
    if constexpr (on_gpu) {
      copy(column + array.layer_offset(item / array.length % array.layers) + item % array.length,
           buffer + item, 1);
    } else {
      for (int n = 0; n < array.layers; ++n) {
        copy(column + array.layer_offset(n), buffer + (entry * array.layers + n) * array.length,
             array.length);
      }
    }
  }

 private:
  STENCILCG_INLINE static void copy(Scalar* values, Scalar* packed, Index count) {
    if constexpr (on_gpu) {
      *(ToBuffer ? packed : values) = *(ToBuffer ? values : packed);
    } else {
      std::memcpy(ToBuffer ? packed : values, ToBuffer ? values : packed, count * sizeof(Scalar));
    }
  }
};

/// One direction of an exchange. Kernels use the buffer directly, also where it is on the host.
class Parcels {
 public:
  Parcels(const ColumnList& list, MessageBuffer& buffer)
      : buffer_(buffer),
        counts_(list.counts),
        places_(allocate<decltype(places_)>("stencilcg::exchange::columns", list.places.size())) {
    using Listed = Kokkos::View<const ColumnIndex*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
    Kokkos::deep_copy(places_, Listed(list.places.data(), list.places.size()));
  }

  template <bool ToBuffer, class Scalar>
  void copy(const ExecutionSpace& space, const ColumnArray<Scalar>& array) const {
    const Index items = places_.size() * (on_gpu ? array.layers * array.length : 1);
    for_each_task(
        space, "stencilcg::exchange::copy", items,
        CopyColumns<Scalar, ToBuffer>{array, places_.data(), static_cast<Scalar*>(buffer_.data())});
  }

  template <class Scalar>
  std::span<const Message> messages(const ColumnArray<Scalar>& array) {
    messages_.clear();
    auto* next = static_cast<std::byte*>(buffer_.data());
    for (const auto& [rank, count] : counts_) {
      const std::size_t bytes = count * array.layers * array.length * sizeof(Scalar);
      messages_.push_back({rank, {next, bytes}});
      next += bytes;
    }
    return messages_;
  }

 private:
  const MessageBuffer& buffer_;
  std::vector<std::pair<int, Index>> counts_;
  Kokkos::View<ColumnIndex*, MemorySpace> places_;
  std::vector<Message> messages_;
};

}  // namespace detail

using detail::ColumnList;

struct Exchange::State {
  std::shared_ptr<Mailbox> mailbox;
  bool gathers = false;
  detail::Parcels out;
  detail::Parcels in;

  State(std::shared_ptr<Mailbox> box, const ColumnList& sent, const ColumnList& received,
        Index column_bytes)
      : mailbox(std::move(box)), out(sent, mailbox->out), in(received, mailbox->in) {
    const bool on_backend = mailbox->ranks.transport().reaches_gpu_memory();
    mailbox->out.reserve(std::ssize(sent.places) * column_bytes, on_backend);
    mailbox->in.reserve(std::ssize(received.places) * column_bytes, on_backend);
  }
};

Exchange Exchange::of(const std::shared_ptr<Mailbox>& mailbox, std::span<const Delivery> sends,
                      std::span<const Delivery> receives, Index column_bytes,
                      const Halo::Filter& only) {
  Exchange exchange;
  exchange.state_ = std::make_shared<State>(mailbox, ColumnList(sends, only),
                                            ColumnList(receives, only), column_bytes);
  return exchange;
}

Exchange Exchange::of_halo(const std::shared_ptr<Mailbox>& mailbox, const Owners& owned,
                           const Patch& plane, const Halo& halo, Index column_bytes) {
  const Communicator& ranks = mailbox->ranks;
  if (ranks.alone()) return {};
  const auto add = [&](std::vector<Delivery>& list, int other, const Patch& giver,
                       const Patch& taker) {
    const Patch shared = giver & taker.grown(plane, halo.depth);
    const bool corner = (shared.i & taker.i).size() == 0 && (shared.j & taker.j).size() == 0;
    if (!shared.empty() && (halo.corners || !corner)) list.push_back({other, shared});
  };
  const Patch own = owned(ranks.rank());
  std::vector<Delivery> sends;
  std::vector<Delivery> receives;
  for (int other = 0; other < ranks.size(); ++other) {
    if (other == ranks.rank()) continue;
    add(sends, other, own, owned(other));
    add(receives, other, owned(other), own);
  }
  return of(mailbox, sends, receives, column_bytes, halo.only);
}

Exchange Exchange::of_all(const std::shared_ptr<Mailbox>& mailbox, const Owners& owned,
                          Index column_bytes) {
  const Communicator& ranks = mailbox->ranks;
  if (ranks.alone()) return {};
  std::vector<Delivery> all(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) all[rank] = {rank, owned(rank)};
  Exchange exchange = of(mailbox, std::span(all).subspan(ranks.rank(), 1), all, column_bytes);
  exchange.state_->gathers = true;
  return exchange;
}

template <class Scalar>
void Exchange::start(const ExecutionSpace& space, const ColumnArray<Scalar>& array) const {
  if (!state_) return;
  auto& [mailbox, gathers, out, in] = *state_;
  const Communicator& ranks = mailbox->ranks;
  // Earlier kernels are not part of the exchange's time.
  fence(space, "stencilcg::exchange::start");
  const Kokkos::Timer timer;
  out.copy<true>(space, array);
  fence(space, "stencilcg::exchange::packed");
  if (gathers) {
    ranks.transport().gather(out.messages(array).front().bytes, in.messages(array));
  } else {
    ranks.transport().post(out.messages(array), in.messages(array));
  }
  ranks.traffic().halo_seconds += timer.seconds();
}

template <class Scalar>
void Exchange::finish(const ExecutionSpace& space, const ColumnArray<Scalar>& array) const {
  if (!state_) return;
  const Kokkos::Timer timer;
  state_->mailbox->ranks.transport().wait();
  state_->in.copy<false>(space, array);
  state_->mailbox->ranks.traffic().halo_seconds += timer.seconds();
}

template void Exchange::start(const ExecutionSpace&, const ColumnArray<float>&) const;
template void Exchange::start(const ExecutionSpace&, const ColumnArray<double>&) const;
template void Exchange::finish(const ExecutionSpace&, const ColumnArray<float>&) const;
template void Exchange::finish(const ExecutionSpace&, const ColumnArray<double>&) const;

}  // namespace stencilcg
