#pragma once

#include "stencilcg/multigrid/dense_cycle.hpp"
#include "stencilcg/multigrid/flexible_cg.hpp"
#include "stencilcg/multigrid/hierarchy.hpp"
#include "stencilcg/multigrid/kernel_sequence.hpp"
#include "stencilcg/multigrid/smoother.hpp"

namespace stencilcg::multigrid {

enum class CycleKind : std::uint8_t {
  v,  ///< a fixed symmetric matrix
  k,  ///< with two steps of flexible CG on the larger levels (Notay and Vassilevski, 2008)
};

/// Sets the finest level's u from its g. Each level smooths on the way down and up.
template <class Real>
class Cycle {
 public:
  /// Levels of at most `dense_nodes` that take one cycle become a DenseCycle.
  Cycle(const ExecutionSpace& space, Hierarchy<Real>& hierarchy, double dense_nodes, Arena& arena);

  /// What suits the back end, and a finest level of this size.
  static double dense_nodes_for(double unknowns);

  /// Returns u.Dy, or zero without a `y`.
  double run(const ExecutionSpace& space, CycleKind kind, const Real* y = nullptr);

  /// The products of a K-cycle, in those of the finest level.
  [[nodiscard]] double work() const { return work_; }

 private:
  /// One cycle of a level, but for its last step of smoothing, which it returns. Other steps may
  /// still wait in `kernels`.
  template <class Matrix>
  Relaxation<Matrix> all_but_last(const ExecutionSpace& space, CycleKind kind, std::size_t depth,
                                  const Matrix& matrix, KernelSequence<Matrix>& kernels);
  /// Sets a coarse level's u from its g. Returns the weight that u should get.
  Real solve_coarse(const ExecutionSpace& space, CycleKind kind, std::size_t depth);

  /// For a level's correction. It is `full` if aggregates have four nodes or more, and 1 for one.
  [[nodiscard]] double weight(std::size_t depth, double full) const;

  std::vector<Level<Real>>& levels_;
  std::size_t dense_depth_;
  DenseCycle dense_;
  std::vector<bool> takes_two_steps_;
  std::vector<std::vector<double>> smoothers_;  ///< the weights of each level's steps
  StepSums* sums_;                              ///< two for each level, in the back end's memory
  double work_ = 1;
};

}  // namespace stencilcg::multigrid
