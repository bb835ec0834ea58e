#pragma once

#include <span>
#include <vector>

#include "stencilcg/krylov/iteration.hpp"
#include "stencilcg/separable/modes/mode_table.hpp"
#include "stencilcg/separable/plane_multigrid/multigrid.hpp"
#include "stencilcg/separable/plane_solver/plane_problems.hpp"

namespace stencilcg::separable {

template <class Scalar>
struct Workspace;

/// Conjugate gradients with multigrid for the modes that relaxation leaves. It runs on the Schur
/// complement of the black points (Reid, SIAM J. Numer. Anal. 9, 1972).
///
/// This is a CG of its own because it solves many systems at once, each with its own scalars, and
/// drops a group as soon as that reaches its share of the goal. With equal spacing about one mode
/// in ten gets here, on half its points, where a CG on whole fields would sweep all of both in
/// every iteration. By docs/performance.md, `jump` takes it under a quarter of the time
/// that a medium of as many cells takes the 3-D multigrid.
template <class Scalar>
class ModeCg {
 public:
  struct Outcome {
    Status status = Status::converged;
    std::vector<double> squares;  ///< the sum of |r|^2 over the modes, after each iteration
  };

  /// Allocates room for the first `expected_groups`. It takes any others in turn.
  ModeCg(const ExecutionSpace& space, const Grid& grid, const SpectralEstimate& estimate,
         Index expected_groups);

  /// The numerical set-up. See Hierarchy::refresh.
  bool refresh(const ExecutionSpace& space, const PlaneProblems<Scalar>& problems);

  static double bytes(const Extents& extents);

  [[nodiscard]] bool definite() const { return multigrid_.definite(); }

  /// Improves u from where Relaxation leaves it, with each mode's |r|^2 in `squares`. The outcome's
  /// first sum is the one at the start; it has none if u is spoilt.
  Outcome run(const ExecutionSpace& space, const FineEquations<Scalar>& equations,
              std::span<const double> squares, const Goal& goal);

  /// Summed over all groups and runs.
  [[nodiscard]] Index iterations_done() const { return iterations_done_; }

 private:
  /// Each group's sum of |r|^2, at the start and after each of its iterations.
  using Histories = std::vector<std::vector<double>>;

  Status run_batch(const ExecutionSpace& space, const FineEquations<Scalar>& equations, Index first,
                   std::vector<int> groups, double group_goal, const Goal& goal,
                   Histories& histories);
  void iterate(const Walker<Scalar>& walker, const Workspace<Scalar>& work,
               const ModeValues<const Scalar>& gap) const;

  Modes modes_;
  ModeTable<Scalar> gaps_;
  ModeBatch<Scalar> batch_;
  Multigrid<Scalar> multigrid_;
  Kokkos::View<Scalar*, MemorySpace> storage_;
  Planes<Scalar> z_;
  Planes<Scalar> p_;
  ModeTable<Scalar> step_;
  ModeTable<double> rho_;
  ModeTable<double> wrong_pivot_;
  ModeTable<double> squares_;
  Index iterations_done_ = 0;
};

}  // namespace stencilcg::separable
