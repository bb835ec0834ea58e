#pragma once

#include "stencilcg/aggregation/level.hpp"
#include "stencilcg/operators/survey.hpp"

namespace stencilcg::aggregation {

/// A V-cycle in three dimensions and single precision, for any mask of fixed cells. Coarse cells
/// merge up to eight fine ones. It smooths by the same polynomial on the way down and up, which
/// makes it symmetric and definite whatever the coarse levels do.
template <class Scalar>
class Multigrid final : public LinearOperator<Scalar> {
 public:
  Multigrid(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, const Survey& survey);

  /// The memory that it takes if all axes merge at once. Otherwise the constructor checks for more.
  static double bytes(const Extents& extents) { return 6.5 * Field<float>::bytes(extents); }

  /// x must be well within single precision's range, as Solver's residuals are.
  void apply(const ExecutionSpace& space, const Field<Scalar>& x, Field<Scalar>& y) const override;

  /// The same in two steps, for a caller that can use the result as it is held. The first applies
  /// the cycle to r and returns r.z; the second sets p = z + beta p.
  double precondition(const ExecutionSpace& space, const Field<Scalar>& r) const;
  void redirect(const ExecutionSpace& space, double beta, Field<Scalar>& p) const;

 private:
  template <class Matrix>
  void cycle(const ExecutionSpace& space, const Matrix& matrix, Level& level,
             std::size_t next) const;

  ColumnStencil<Scalar> a_;
  double scale_;
  mutable Level finest_;
  mutable std::vector<CoarseLevel> coarser_;
};

}  // namespace stencilcg::aggregation
