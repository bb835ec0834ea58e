#include <algorithm>

#include "miniapp/bench/timed/arrays.hpp"
#include "miniapp/bench/timed/memory.hpp"
#include "stencilcg/grid/memory.hpp"

namespace stencilcg::miniapp {
namespace {

using Word = std::int64_t;
constexpr Index word_bytes = sizeof(Word);

/// Each worker sends a block back and forth between its shares of two arrays, and adds one to each
/// word on the way. So no transfer can be left out, and the words count the transfers.
struct Shuttle {
  using Teams = Kokkos::TeamPolicy<ExecutionSpace>;
  static constexpr int team_size = on_gpu ? 256 : 1;

  Word* home;
  Word* away;
  Index share;  ///< in words, as is the block
  Index block;
  Index round_trips;

  KOKKOS_FUNCTION void operator()(const Teams::member_type& team) const {
    const Index first = team.league_rank() * share;
    for (Index trip = 0; trip < round_trips; ++trip) {
      transfer(team, home + first, away + first);
      transfer(team, away + first, home + first);
    }
  }

  KOKKOS_FUNCTION void transfer(const Teams::member_type& team, const Word* from, Word* to) const {
    const Index count = block;
    for (Index n = team.team_rank(); n < count; n += team_size) to[n] = from[n] + 1;
    if constexpr (team_size > 1) team.team_barrier();
  }
};

/// Counts the words of the blocks that do not hold `expected`, and clears them.
Index verify_and_clear(const ExecutionSpace& space, const Shuttle& shuttle, int workers,
                       Word expected) {
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "stencilcg::bench::verify_blocks", Range(space, 0, workers * shuttle.block),
      KOKKOS_LAMBDA(Index n, Index & sum) {
        Word& word = shuttle.home[n / shuttle.block * shuttle.share + n % shuttle.block];
        sum += word == expected ? 0 : 1;
        word = 0;
      },
      wrong);
  return wrong;
}

/// Sends words to the host and back, and verifies what arrives.
template <class HostMemory>
void time_round_trips(const std::string& kind, Index array_bytes, const Repeats& repeats,
                      std::vector<Measurement>& found) {
  using HostArray = Kokkos::View<Word*, HostMemory>;
  const ExecutionSpace space;
  const auto whole_device = make_array<Word>(space, array_bytes);
  const HostArray whole_host("stencilcg::bench::host_array", whole_device.size());
  std::vector<Index> sizes;
  for (Index bytes = word_bytes; bytes < array_bytes; bytes *= 16) sizes.push_back(bytes);
  sizes.push_back(array_bytes);

  std::vector<Measurement> uploads;
  for (const Index bytes : sizes) {
    const Kokkos::pair<Index, Index> part(0, bytes / word_bytes);
    const Array<Word> device = Kokkos::subview(whole_device, part);
    const HostArray host = Kokkos::subview(whole_host, part);
    const auto time_copy = [&](const auto& to, const auto& from) {
      return time_calls(space, repeats, std::clamp<Index>(16 * mebibyte / bytes, 1, 100), [&] {
        Kokkos::deep_copy(space, to, from);
        fence(space, "stencilcg::bench::transfer");
      });
    };
    const Sawtooth values{bytes, 1};
    fill(space, device, values);
    const Spread down = time_copy(host, device);
    Index wrong = 0;
    for (Index n = 0; n < part.second; ++n) wrong += host(n) == values(n) ? 0 : 1;
    found.push_back({"device to " + kind, down, wrong, bytes});

    fill(space, device, {});
    const Spread up = time_copy(device, host);
    uploads.push_back({kind + " to device", up, count_wrong(space, device, values), bytes});
  }
  found.insert(found.end(), uploads.begin(), uploads.end());
}

}  // namespace

std::vector<Measurement> time_blocks(Index array_bytes, const Repeats& repeats) {
  require_memory({2 * static_cast<double>(array_bytes)});
  const ExecutionSpace space;
  const auto home = make_array<Word>(space, array_bytes);
  const auto away = make_array<Word>(space, array_bytes);
  constexpr Index page = 4096;
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): static only before Kokkos 4
  const Index teams = space.concurrency() / Shuttle::team_size;
  const auto workers = static_cast<int>(std::min(teams, array_bytes / page));
  const Index share = array_bytes / page / workers * page / word_bytes;

  std::vector<Measurement> found;
  for (Index block = 1; block <= share; block *= 2) {
    // Enough to hide the launch.
    const Index round_trips = std::clamp<Index>(share / block, 1, on_gpu ? 1 << 11 : 1 << 17);
    const Shuttle shuttle{home.data(), away.data(), share, block, round_trips};
    Word transfers = 0;
    const auto launch = [&] {
      Kokkos::parallel_for("stencilcg::bench::blocks",
                           Shuttle::Teams(space, workers, Shuttle::team_size), shuttle);
      transfers += 2 * round_trips;
    };
    const Spread seconds = sample(repeats, [&] {
      return fenced_seconds(space, launch) / static_cast<double>(2 * round_trips);
    });
    found.push_back({"block", seconds, verify_and_clear(space, shuttle, workers, transfers),
                     block * word_bytes, 2 * workers, workers});
  }
  return found;
}

std::vector<Measurement> time_host_transfers(Index array_bytes, const Repeats& repeats) {
  require_memory({static_cast<double>(array_bytes), static_cast<double>(array_bytes)});
  std::vector<Measurement> found;
  time_round_trips<Kokkos::HostSpace>("host", array_bytes, repeats, found);
  if constexpr (on_gpu) time_round_trips<PinnedSpace>("pinned host", array_bytes, repeats, found);
  return found;
}

}  // namespace stencilcg::miniapp
