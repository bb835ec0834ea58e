#pragma once

// What a solver's options mean for an operator: the checks, the choices and the parts to build.

#include <memory>

#include "stencilcg/driver/automatic.hpp"
#include "stencilcg/krylov/iteration.hpp"
#include "stencilcg/multigrid/multigrid.hpp"
#include "stencilcg/operators/error_bound.hpp"
#include "stencilcg/operators/free_operator.hpp"
#include "stencilcg/operators/spectral_estimate.hpp"
#include "stencilcg/regions/floating_regions.hpp"
#include "stencilcg/separable/transform_iteration.hpp"
#include "stencilcg/solver.hpp"
#include "stencilcg/sparse/formats.hpp"

namespace stencilcg {

template <class Scalar>
class SetUp {
 public:
  /// Both throw as Solver's constructor does.
  SetUp(const ExecutionSpace& space, const StencilOperator<Scalar>& given,
        const SolverOptions& wanted, CustomPreconditioner<Scalar> custom);
  void update(const ExecutionSpace& space, const StencilOperator<Scalar>& given);
  /// Throws InputError after an update that has thrown.
  void require_usable() const;

  [[nodiscard]] const StencilOperator<Scalar>& given() const { return analysis_.given; }
  /// Those of the free cells.
  [[nodiscard]] const CentreRange& centres() const {
    return analysis_.system.a.coefficients().centres();
  }
  [[nodiscard]] bool symmetric() const { return analysis_.symmetric; }
  [[nodiscard]] const FloatingRegions<Scalar>& floating() const { return analysis_.floating; }
  /// Only where xtol is positive.
  [[nodiscard]] const ErrorBound<Scalar>& error_bound() const {
    return analysis_.error_bound.value();
  }
  /// As the centres show, for a method that needs a definite operator.
  [[nodiscard]] bool indefinite() const {
    return options_.method != Method::bicgstab && centres().sign() == 0;
  }

  /// Those in force.
  [[nodiscard]] const SolverOptions& options() const { return options_; }
  [[nodiscard]] bool rtol_is_given() const { return wanted_.rtol.has_value(); }

  [[nodiscard]] const Formatted<Scalar>& matrix() const { return matrix_; }
  /// Null unless it can be applied as a fixed matrix.
  [[nodiscard]] const LinearOperator<Scalar>* preconditioner() const {
    return preconditioner_.get();
  }
  [[nodiscard]] Iteration<Scalar>& iteration() const { return *iteration_; }
  /// How many iterations the next run may take, after so many in this solve.
  [[nodiscard]] Index most_iterations(const Iteration<Scalar>& running, Index so_far) const;

  // Few solves need these, so each is made on first use. All ranks ask together.

  /// The multigrid, to finish what the iteration cannot. Null if the operator is not symmetric and
  /// definite, or if it does not fit in memory.
  Iteration<Scalar>* fallback(const ExecutionSpace& space);
  /// Sets that up in f64. Returns false if it was already, or does not fit.
  bool sharpen_multigrid(const ExecutionSpace& space);
  /// Undoes that, so that no solve depends on those before it.
  void prepare_solve(const ExecutionSpace& space);
  Field<Scalar>& correction(const ExecutionSpace& space);
  /// b without the net sources of floating regions.
  const Field<Scalar>& balanced(const ExecutionSpace& space, const Field<Scalar>& b);

  [[nodiscard]] double unplanned_bytes() const;

 private:
  struct Analysis {
    Analysis(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
             const SolverOptions& options);

    StencilOperator<Scalar> given;
    FreeOperator<Scalar> system;
    bool symmetric;
    FloatingRegions<Scalar> floating;
    std::optional<ErrorBound<Scalar>> error_bound;
  };

  [[nodiscard]] Choice choose(const ExecutionSpace& space,
                              const std::optional<SpectralEstimate>& estimate) const;
  void build(const ExecutionSpace& space);
  void prepare_multigrid(const ExecutionSpace& space);
  std::shared_ptr<Iteration<Scalar>> make_iteration(const ExecutionSpace& space,
                                                    const std::optional<SpectralEstimate>& estimate,
                                                    const separable::Structure& structure);
  Field<Scalar>& made(const ExecutionSpace& space, std::optional<Field<Scalar>>& field) const;

  SolverOptions wanted_;
  SolverOptions options_;
  CustomPreconditioner<Scalar> custom_;
  Analysis analysis_;
  Formatted<Scalar> matrix_;
  std::shared_ptr<const LinearOperator<Scalar>> preconditioner_;
  std::shared_ptr<Iteration<Scalar>> iteration_;
  std::shared_ptr<TransformIteration<Scalar>> transforms_;  ///< that iteration, if it is one
  std::shared_ptr<multigrid::Multigrid<Scalar>> multigrid_;
  bool multigrid_is_current_ = false;
  bool sharpened_ = false;
  bool usable_ = true;
  std::optional<Field<Scalar>> correction_, balanced_;
};

}  // namespace stencilcg
