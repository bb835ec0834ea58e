#pragma once

#include <CLI/App.hpp>

#include "miniapp/bench/command.hpp"

namespace stencilcg::miniapp {

/// Adds `bench` and its subcommands, of which the chosen one fills in `command`.
CLI::App* add_bench(CLI::App& app, BenchCommand& command);

}  // namespace stencilcg::miniapp
