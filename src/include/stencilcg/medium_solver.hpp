#pragma once

#include <memory>

#include "stencilcg/medium.hpp"
#include "stencilcg/solver.hpp"

namespace stencilcg {

/// What a medium's memory depends on, for a plan that is made before its values are at hand.
struct MediumOutline {
  /// Whether conductivity, reaction and capacity are numbers or hold for every k, and so does the
  /// transfer of any film on the four sides.
  bool same_along_k = false;
  bool time_steps = false;
  /// Of the cells. The multigrid of a scan that is mostly solid leaves that out.
  double conducting_share = 1;
};

/// Solves for the values in a Medium by finite volumes. Set it up once and solve many times. All
/// ranks call each method together, and all throw if one does.
///
/// It keeps the Views of the sources and face values, and reads them at each solve. It also keeps
/// those of reaction and capacity, which may change only for an update(), and no others.
template <class Scalar>
class MediumSolver {
 public:
  /// Allocates all workspace. Throws InputError, which names the key and the cell, for a value that
  /// cannot be used; and as Solver does. A `medium` that is moved in gives up its conductivity
  /// before the method takes its memory.
  MediumSolver(const ExecutionSpace& space, const Grid& grid, Medium medium,
               const SolverOptions& options = {});
  MediumSolver(MediumSolver&& other) noexcept;
  MediumSolver& operator=(MediumSolver&& other) noexcept;
  ~MediumSolver();

  /// The most memory that one takes for a rank's part of these extents, besides the caller's Views.
  static double bytes(const Extents& part, const SolverOptions& options,
                      const MediumOutline& outline = {}, int ranks = 1);

  /// Improves `x`, which holds the first guess and the values of fixed cells; or, with a time step,
  /// advances it. A step that does not converge leaves it as it was. Cells that are out get NaN.
  /// Throws InputError for a source, face value or first guess that is not finite, and for a region
  /// with a net source and no way out.
  // A template, because a View can be called, and so would convert to a Monitor just as well.
  template <class Data, class... Properties>
  MediumResult solve(const ExecutionSpace& space, const Kokkos::View<Data, Properties...>& x,
                     const Monitor& monitor = {}) {
    return solve_on_copy(space, x, monitor);
  }
  /// The same for x(), without a copy. Cells that are out get 0: see blank().
  MediumResult solve(const ExecutionSpace& space, const Monitor& monitor = {});

  /// The last solution, which the caller may overwrite. It starts as zero.
  [[nodiscard]] Field<Scalar>& x();
  [[nodiscard]] const Field<Scalar>& x() const;
  /// Copies values of any type into x().
  void set_x(const ExecutionSpace& space, const CellValues& values);

  /// Takes the `source`, the `inflow` and each face's `value` from `medium`, and nothing else. That
  /// needs no new set-up. Throws InputError if a face is of another kind than before.
  void set_sources(const Medium& medium);

  /// Takes all of `medium`, in the memory that it has. The periodic faces must stay the same. After
  /// an InputError, only another update makes the solver usable.
  void update(const ExecutionSpace& space, const Medium& medium);

  /// Sets `flux` to the flow of x() along an axis, from 0 for i to 2 for k, for a unit of area at
  /// the cells' centres. It is positive towards higher indices, and NaN in cells that are out.
  void flux(const ExecutionSpace& space, int axis, const CellView<Scalar>& flux) const;

  /// Sets `values` to NaN in the cells that are out.
  void blank(const ExecutionSpace& space, const CellView<Scalar>& values) const;

  /// The given grid, closed on itself between periodic faces.
  [[nodiscard]] const Grid& grid() const;

  // The linear system of the last solve, in which the cells that are out are fixed at 0.

  [[nodiscard]] const StencilOperator<Scalar>& system() const;
  [[nodiscard]] const Field<Scalar>& rhs() const;
  /// x(), or the change that a time step made to it.
  [[nodiscard]] const Field<Scalar>& unknowns() const;
  /// With these, solver() repeats the last solve once.
  [[nodiscard]] Scales<Scalar> scales() const;
  [[nodiscard]] Solver<Scalar>& solver();
  [[nodiscard]] const Solver<Scalar>& solver() const;

 private:
  MediumResult solve_on_copy(const ExecutionSpace& space, const CellView<Scalar>& x,
                             const Monitor& monitor);

  class State;
  std::unique_ptr<State> state_;
};

}  // namespace stencilcg
