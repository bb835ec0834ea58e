#pragma once

#include "stencilcg/dense/band_matrix.hpp"
#include "stencilcg/operators/column_stencil.hpp"
#include "stencilcg/solvers/band_numbering.hpp"
#include "stencilcg/solvers/iteration.hpp"

namespace stencilcg {

/// A direct solve by the Cholesky factor of A or -A. A run is one iteration, a forward and a back
/// substitution, so Solver's further runs are iterative refinement.
template <class Scalar>
class BandCholesky final : public Iteration<Scalar> {
 public:
  /// Factors `a`. Throws InputError if the band does not fit in memory.
  BandCholesky(const ExecutionSpace& space, const ColumnStencil<Scalar>& a);

  static double bytes(const Extents& extents);

  Field<Scalar>& residual() override { return r_; }
  Status run(const ExecutionSpace& space, const Goal& goal, double weight,
             Field<Scalar>& x) override;
  [[nodiscard]] IterationCost cost() const override;
  [[nodiscard]] std::optional<Cell> failed_pivot() const override { return failed_pivot_; }

 private:
  ColumnStencil<Scalar> a_;
  BandNumbering numbering_;
  dense::BandMatrix<Scalar> factor_;
  dense::Array<Scalar> rows_;  ///< r, and then e, in the order of the matrix
  Field<Scalar> r_;
  Field<Scalar> e_;
  std::optional<Cell> failed_pivot_;
};

}  // namespace stencilcg
