#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "miniapp/deck/choices.hpp"

namespace stencilcg::miniapp {

struct FormulaText {
  std::string text;
};

/// The ramp problem's b, or its x0.
enum class Ramp : std::uint8_t { rhs, x0 };

/// Where the values of an array come from.
struct FieldSpec {
  std::variant<double, FormulaText, Ramp, std::filesystem::path> source;
  std::string origin = "the default";  ///< for messages, such as "heat.toml:7: problem.rhs"
};

inline constexpr std::size_t stencil_size = 7;

/// The coefficients from west to centre, or one file that holds them all.
using StencilSpec = std::variant<std::array<FieldSpec, stencil_size>, FieldSpec>;

/// A problem and how to solve it. The initial values are the defaults.
struct Deck {
  std::filesystem::path file;

  Extents grid;
  std::array<double, 3> spacing{1, 1, 1};

  // A deck that has been read has exactly one of these two.
  std::optional<StencilSpec> stencil;
  std::optional<FieldSpec> conductivity;

  FieldSpec rhs{1.0};
  FieldSpec x0{0.0};
  std::optional<FieldSpec> fixed;
  std::array<double, 6> boundary{};  ///< in the stencil's order

  Precision precision = Precision::f64;
  SolverOptions solver;
  bool require_convergence = true;

  Validation validate = Validation::residual;
  bool spectrum = false;

  // Empty for no output.
  std::filesystem::path solution;
  std::filesystem::path report;
};

/// Calls `visit(key, member)` for each key. Reading and reporting a deck both follow this list.
template <class DeckType, class Visitor>
void for_each_key(DeckType& deck, const Visitor& visit) {
  visit("grid.height", deck.grid.height);
  visit("grid.width", deck.grid.width);
  visit("grid.zdim", deck.grid.zdim);
  visit("grid.spacing", deck.spacing);
  visit("operator.stencil", deck.stencil);
  visit("operator.conductivity", deck.conductivity);
  visit("problem.rhs", deck.rhs);
  visit("problem.x0", deck.x0);
  visit("problem.fixed", deck.fixed);
  visit("boundary.west", deck.boundary[0]);
  visit("boundary.east", deck.boundary[1]);
  visit("boundary.south", deck.boundary[2]);
  visit("boundary.north", deck.boundary[3]);
  visit("boundary.bottom", deck.boundary[4]);
  visit("boundary.top", deck.boundary[5]);
  visit("solver.method", deck.solver.method);
  visit("solver.preconditioner", deck.solver.preconditioner);
  visit("solver.control", deck.solver.control);
  visit("solver.format", deck.solver.format);
  visit("solver.precision", deck.precision);
  visit("solver.rtol", deck.solver.rtol);
  visit("solver.max_iterations", deck.solver.max_iterations);
  visit("solver.require_convergence", deck.require_convergence);
  visit("checks.validate", deck.validate);
  visit("checks.spectrum", deck.spectrum);
  visit("output.solution", deck.solution);
  visit("output.report", deck.report);
}

}  // namespace stencilcg::miniapp
