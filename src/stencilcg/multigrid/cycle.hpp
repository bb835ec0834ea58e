#pragma once

#include "stencilcg/multigrid/dense_cycle.hpp"
#include "stencilcg/multigrid/flexible_cg.hpp"
#include "stencilcg/multigrid/hierarchy.hpp"

namespace stencilcg::multigrid {

enum class CycleKind : std::uint8_t {
  v,  ///< a fixed symmetric matrix
  k,  ///< with two steps of flexible CG on the larger levels (Notay and Vassilevski, 2008)
};

/// The most nodes that a coarse level may have to be treated in these ways, which save launches.
struct SmallLevels {
  double fused = 0;  ///< as in fused_levels.hpp
  double dense = 0;  ///< as a DenseCycle, if it takes one cycle

  /// What suits the back end, and a finest level of this size.
  static SmallLevels under(double unknowns);
};

/// Sets the finest level's u from its g. Each level smooths on the way down and up.
template <class Real>
class Cycle {
 public:
  Cycle(const ExecutionSpace& space, Hierarchy<Real>& hierarchy, const SmallLevels& small,
        Arena& arena);

  /// Returns u.Dy, or zero without a `y`.
  double run(const ExecutionSpace& space, CycleKind kind, const Real* y = nullptr);

  /// The products of a K-cycle, in those of the finest level.
  [[nodiscard]] double work() const { return work_; }

 private:
  /// Adds the next level's correction to `factor` times `smoothed`, and stores that in `to`.
  template <class Matrix>
  void correct(const ExecutionSpace& space, CycleKind kind, std::size_t depth, const Matrix& matrix,
               Real factor, Real* smoothed, Real* to);
  /// Sets a coarse level's u from its g.
  void visit(const ExecutionSpace& space, CycleKind kind, std::size_t depth,
             const Remaining<Real>& g);
  Correction<Real> solve_coarse(const ExecutionSpace& space, CycleKind kind, std::size_t depth);
  [[nodiscard]] bool is_fused(const Level<Real>& level) const {
    return level.unknowns <= fused_nodes_ && level.halo.ranks().alone();
  }

  std::vector<Level<Real>>& levels_;
  double fused_nodes_;
  std::size_t dense_depth_;
  DenseCycle dense_;
  std::vector<bool> takes_two_steps_;
  StepSums* sums_;  ///< two for each level, in the back end's memory
  double work_ = 1;
};

}  // namespace stencilcg::multigrid
