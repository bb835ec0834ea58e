#include "stencilcg/validation/error_checks.hpp"

#include <algorithm>
#include <limits>

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/operators/cell_rows.hpp"
#include "stencilcg/operators/free_operator.hpp"
#include "stencilcg/operators/symmetry.hpp"
#include "stencilcg/validation/validation.hpp"

namespace stencilcg {
namespace {

/// Ten times xtol. The textbook's rule promises no error, so there only a plain fault counts.
double error_threshold(const SolverOptions& options) {
  return options.xtol > 0.0 ? 10 * options.xtol.value()
                            : std::max(1e-3, 300 * options.rtol.value());
}

bool claims_accuracy(const SolveResult& result, const SolverOptions& options) {
  return result.status == Status::converged && error_threshold(options) < 1;
}

template <class Scalar>
Check check_error(const ExecutionSpace& space, const char* name, double error,
                  const Field<Scalar>& x, const SolveResult& result, const SolverOptions& options) {
  const auto cells = x.cells();
  const Range range = range_over_cells(
      space, "stencilcg::validation::spread", x.grid(), KOKKOS_LAMBDA(const Cell& at) {
        return Range{cells(at.i, at.j, at.k), cells(at.i, at.j, at.k)};
      });
  const double threshold = error_threshold(options);
  // The textbook's rule leaves noise on a constant solution, and that is then all of its spread.
  const double noise = options.xtol > 0.0 ? 0 : std::min(10 * options.rtol.value(), 1e-6);
  const double excused = std::max<double>(16 * std::numeric_limits<Scalar>::epsilon(), noise) *
                         std::max(range.max, -range.min);
  return at_most(
      name, relative(error, std::max({range.max - range.min, result.spread, excused / threshold})),
      threshold);
}

/// A row's residual over the sum of its magnitudes, which some cell's error must be at least.
template <class Scalar>
struct LeastError {
  CellRows<Scalar> rows;
  IsFixed fixed;
  bool by_column;
  Layout layout;
  const Scalar* b;
  Box slab;
  const double* a_x;

  KOKKOS_FUNCTION Largest<double> operator()(Index i, Index j, Interval k) const {
    Largest<double> worst;
    // By column, all rows have the same magnitudes.
    for (Index first = k.begin, end = 0; first < k.end; first = end) {
      end = by_column ? k.end : first + 1;
      if (!by_column && fixed({i, j, first})) continue;
      const Stencil<double> stencil = rows.stencil({i, j, first});
      double magnitudes = 0;
      for (int slot = 0; slot <= neighbour_count; ++slot)
        magnitudes += std::fabs(in_slot(stencil, slot));
      Largest<double> residual;
      for (Cell cell{i, j, first}; cell.k < end; ++cell.k) {
        if (!fixed(cell))
          residual += Largest<double>::of(b[layout.offset(cell)] - a_x[slab.number(cell)]);
      }
      if (magnitudes > 0) worst += Largest<double>::of(residual.magnitude() / magnitudes);
    }
    return worst;
  }
};

}  // namespace

template <class Scalar>
std::vector<Check> validate_solution(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                     const Field<Scalar>& b, const Field<Scalar>& x,
                                     const SolveResult& result, const SolverOptions& options) {
  const double rtol = options.rtol.value();
  if (!claims_accuracy(result, options)) return {validate_residual(space, a, b, x, result, rtol)};
  Largest<double> error;
  const Check residual = validate_residual(
      space, a, b, x, result, rtol, [&](const Box& slab, const Vector<double>& a_x) {
        error += reduce_segments<Largest<double>>(
            space, "stencilcg::slab::error", slab & Box::whole(a.extents()),
            LeastError<Scalar>{CellRows<Scalar>(a), IsFixed(a),
                               a.coefficients().by_column() != nullptr, x.layout(), b.data(), slab,
                               a_x.data()});
      });
  return {residual,
          check_error(space, "error", a.grid().ranks().max(error.magnitude()), x, result, options)};
}

template <class Scalar>
std::optional<Check> check_refinement(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                      const Field<Scalar>& b, const Field<Scalar>& x,
                                      const SolveResult& result, const SolverOptions& options) {
  if (!claims_accuracy(result, options) || find_asymmetry(space, free_operator(space, a).a))
    return std::nullopt;
  Field<Scalar> refined(space, "stencilcg::refined_x", x.grid());
  axpby(space, 1, x, 0, refined);
  Solver<Scalar> solver(space, a,
                        {.preconditioner = Preconditioner::multigrid,
                         .rtol = 1,
                         .xtol = error_threshold(options) / 10,
                         .max_iterations = 200,
                         .refuse_floating = false});
  if (solver.solve(space, b, refined).status != Status::converged) return std::nullopt;
  axpby(space, -1, x, 1, refined);
  return check_error(space, "refinement", largest_magnitude(space, refined), x, result, options);
}

template std::vector<Check> validate_solution(const ExecutionSpace&, const StencilOperator<float>&,
                                              const Field<float>&, const Field<float>&,
                                              const SolveResult&, const SolverOptions&);
template std::vector<Check> validate_solution(const ExecutionSpace&, const StencilOperator<double>&,
                                              const Field<double>&, const Field<double>&,
                                              const SolveResult&, const SolverOptions&);
template std::optional<Check> check_refinement(const ExecutionSpace&, const StencilOperator<float>&,
                                               const Field<float>&, const Field<float>&,
                                               const SolveResult&, const SolverOptions&);
template std::optional<Check> check_refinement(const ExecutionSpace&,
                                               const StencilOperator<double>&, const Field<double>&,
                                               const Field<double>&, const SolveResult&,
                                               const SolverOptions&);

}  // namespace stencilcg
