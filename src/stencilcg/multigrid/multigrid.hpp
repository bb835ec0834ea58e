#pragma once

#include <memory>

#include "stencilcg/krylov/iteration.hpp"
#include "stencilcg/stencil_operator.hpp"

namespace stencilcg::multigrid {

struct Workspace;

/// Flexible CG around a K-cycle of aggregation multigrid, for any symmetric operator that is
/// definite or, through floating regions, semidefinite.
///
/// It stands beside TextbookCg because a K-cycle is not a fixed matrix, and a V-cycle takes more
/// iterations. It also keeps all vectors but the correction on the finest level's
/// nodes and in f32, which halves its traffic.
/// Each run then gains about five digits, and the next goes on from its last direction. Where a
/// good conductor lies inside a far poorer one, it takes f64.
///
/// As a LinearOperator it is a V-cycle.
template <class Scalar>
class Multigrid final : public Iteration<Scalar>, public LinearOperator<Scalar> {
 public:
  /// Throws InputError if it does not fit in memory.
  Multigrid(const ExecutionSpace& space, const StencilOperator<Scalar>& a);
  Multigrid(const Multigrid&) = delete;
  Multigrid& operator=(const Multigrid&) = delete;
  ~Multigrid() override;

  /// With this share of the cells free. What it takes depends on how the medium coarsens.
  static double typical_bytes(const Extents& extents, double free_share = 1);
  /// That figure for its first operator, and what it has taken.
  [[nodiscard]] double expected_bytes() const;
  [[nodiscard]] double bytes() const;

  /// Keeps the coarse levels while the coefficients stay near those that they were made for. If it
  /// throws, nothing but another update may follow.
  void update(const ExecutionSpace& space, const StencilOperator<Scalar>& a);

  [[nodiscard]] bool in_f32() const;
  /// Sets up again for the same operator, in f64 until the next update. Throws as that does.
  void take_f64(const ExecutionSpace& space, const StencilOperator<Scalar>& a);

  Field<Scalar>& residual() override { return residual_; }
  [[nodiscard]] bool scales_residual() const override { return true; }
  [[nodiscard]] int max_exponent() const override;
  [[nodiscard]] double reach() const override;
  Status run(const ExecutionSpace& space, const Goal& goal, double weight,
             Field<Scalar>& x) override;
  [[nodiscard]] std::optional<double> largest_step() const override { return largest_step_; }
  [[nodiscard]] IterationCost cost() const override;

  /// x must be well within the range of f32, as the outer loop's residuals are.
  void apply(const ExecutionSpace& space, const Field<Scalar>& x, Field<Scalar>& y) const override;

 private:
  struct Levels;

  void adopt(const Grid& grid, std::unique_ptr<Levels> levels);

  double scale_ = 1;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<Levels> levels_;
  Field<Scalar> residual_;  ///< in the place of the correction, which begins once that is read
  double largest_step_ = 0;
};

}  // namespace stencilcg::multigrid
