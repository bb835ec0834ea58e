#include "miniapp/solve/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace stencilcg::miniapp {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

/// When the first signal came, in nanoseconds; 0 until then.
std::atomic<std::int64_t> first_signal{0};
static_assert(decltype(first_signal)::is_always_lock_free);

void on_signal(int number) {
  timespec clock{};
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const std::int64_t now = clock.tv_sec * nanoseconds_per_second + clock.tv_nsec;
  std::int64_t first = 0;
  // Launchers often deliver one request twice: to the process, and to its group.
  if (!first_signal.compare_exchange_strong(first, now) && now - first > nanoseconds_per_second) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGUSR1}) sigaction(number, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool stop_requested() { return first_signal != 0; }

}  // namespace stencilcg::miniapp
