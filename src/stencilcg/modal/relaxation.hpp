#pragma once

#include <vector>

#include "stencilcg/modal/mode_table.hpp"
#include "stencilcg/modal/plane_operators.hpp"
#include "stencilcg/modal/window.hpp"
#include "stencilcg/operators/survey.hpp"

namespace stencilcg::modal {

/// Red-black over-relaxation for the modes that are strongly diagonally dominant, as most are.
/// Their dominance gives the best factor and the number of sweeps, so no dot product is needed.
template <class Scalar>
class Relaxation {
 public:
  /// A sweep moves about a tenth as much as an iteration of multigrid CG.
  static constexpr int max_sweeps = 70;

  Relaxation(const ExecutionSpace& space, const Grid& grid, const Survey& survey);

  /// Sets u, and replaces f by the residual. Brings each mode's |f|^2 down to `goal` where a few
  /// sweeps can, and returns it for each lane of each group.
  std::vector<double> run(const ExecutionSpace& space, const FineEquations<Scalar>& equations,
                          double goal);

  /// Summed over all groups and runs.
  [[nodiscard]] Index half_sweeps_done() const { return half_sweeps_done_; }

 private:
  void run_window(const ExecutionSpace& space, const FineEquations<Scalar>& equations, Index first,
                  int count, double goal);
  [[nodiscard]] int half_sweeps(Index first, int group, double goal) const;

  Modes modes_;
  ModeTable<Scalar> factors_;
  Window<Scalar> window_;
  ModeTable<double> squares_;
  std::array<Exchange, 2> halo_of_colour_;
  Exchange halo_;
  Index half_sweeps_done_ = 0;
};

/// The equations of the groups from `first` on, numbered from 0 again.
template <class Scalar>
FineEquations<Scalar> from_group(const FineEquations<Scalar>& all, Index first) {
  return {{all.a.columns, all.a.cosine.from(first)}, all.u.from(first), all.f.from(first)};
}

}  // namespace stencilcg::modal
