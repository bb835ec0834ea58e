#include "miniapp/solve/command.hpp"

#include <iostream>

#include "miniapp/backend/run_deck.hpp"
#include "miniapp/backend/runtime.hpp"
#include "miniapp/deck/read_deck.hpp"
#include "miniapp/solve/outputs.hpp"
#include "miniapp/solve/progress.hpp"
#include "miniapp/solve/report.hpp"
#include "miniapp/solve/signals.hpp"
#include "miniapp/solve/summary.hpp"
#include "miniapp/stopwatch.hpp"

namespace stencilcg::miniapp {
namespace {

Outcome run_watched(const Deck& deck) {
  ProgressLine progress(deck.solver);
  return run_deck(deck, [&](Index iterations, double relative_residual) {
    progress.update(iterations, relative_residual);
    return !stop_requested();
  });
}

}  // namespace

ExitStatus run(const SolveCommand& command) {
  const Stopwatch watch;
  catch_signals();
  const Deck deck = read_deck(command.deck, command.overrides);
  require_usable_outputs(deck);
  const Runtime runtime(command.kokkos_flags);
  const double start_seconds = watch.seconds();

  Outcome outcome = run_watched(deck);
  outcome.threads = runtime.threads();
  outcome.seconds.start = start_seconds;
  outcome.seconds.total = watch.seconds();

  if (!deck.report.empty()) write_report(deck, outcome);
  std::cout << summary(deck, outcome);
  return succeeded(deck, outcome) ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace stencilcg::miniapp
