#pragma once

// Rounding can hide small flows. In a good conductor at a held face, x cannot hold the difference
// that drives them; and in a long time step from rough values, they drown in the right-hand side.
// So this solves once more, for what a solution leaves unbalanced, and keeps the result apart.

#include "stencilcg/medium/budget.hpp"
#include "stencilcg/solver.hpp"

namespace stencilcg::media {

template <class Scalar>
class Refinement {
 public:
  /// It refers to all its arguments, and takes three fields of its own. Throws InputError if those
  /// do not fit in memory.
  Refinement(const ExecutionSpace& space, const Body<Scalar>& body, const Sources& sources,
             Solver<Scalar>& solver);

  /// For the solution `x`, or x plus the `change` of a time step unless that is null, which it then
  /// improves. Errors are measured against this `spread`. Returns the result of its last solve.
  SolveResult run(const Field<Scalar>& x, Field<Scalar>* change, double spread,
                  const Monitor& monitor);

  // After a run that has converged.
  [[nodiscard]] const Budget& budget() const { return budget_; }
  [[nodiscard]] const Field<Scalar>& rhs() const { return b_; }
  [[nodiscard]] const Field<Scalar>& unknowns() const { return correction_; }
  /// As that solve asked for them.
  [[nodiscard]] const std::vector<double>& largest_flows() const { return largest_flows_; }

 private:
  const ExecutionSpace& space_;
  const Body<Scalar>& body_;
  const Sources& sources_;
  Solver<Scalar>& solver_;
  Field<Scalar> base_, correction_, b_;
  Budget budget_;
  std::vector<double> largest_flows_;
};

}  // namespace stencilcg::media
