#include "stencilcg/driver/set_up.hpp"

#include <algorithm>

#include "stencilcg/direct/band_cholesky.hpp"
#include "stencilcg/driver/settled_options.hpp"
#include "stencilcg/grid/memory.hpp"
#include "stencilcg/krylov/fused_bicgstab.hpp"
#include "stencilcg/krylov/fused_cg.hpp"
#include "stencilcg/krylov/jacobi.hpp"
#include "stencilcg/krylov/textbook_bicgstab.hpp"
#include "stencilcg/krylov/textbook_cg.hpp"
#include "stencilcg/operators/symmetry.hpp"
#include "stencilcg/separable/fourier_iteration.hpp"
#include "stencilcg/separable/modal_iteration.hpp"

namespace stencilcg {
namespace {

SolverOptions with_custom(SolverOptions options, bool given) {
  if (given && options.preconditioner == Preconditioner::automatic) {
    options.preconditioner = Preconditioner::custom;
  }
  if (given != (options.preconditioner == Preconditioner::custom) ||
      (given && options.method == Method::cholesky)) {
    throw InputError(
        given ? "a custom preconditioner needs method cg or bicgstab, and no other preconditioner"
              : "preconditioner custom needs one to be passed to the solver");
  }
  return options;
}

/// Returns whether the operator is symmetric, if that matters. Throws if the method cannot take it.
template <class Scalar>
bool check_operator(const ExecutionSpace& space, const FreeOperator<Scalar>& system,
                    const SolverOptions& options) {
  const StencilOperator<Scalar>& a = system.a;
  if (options.method == Method::cholesky) require_one_rank(a.grid().ranks(), "method cholesky");
  const auto asymmetry = find_asymmetry(space, a);
  if (options.method == Method::bicgstab) {
    if (options.preconditioner == Preconditioner::jacobi &&
        a.coefficients().centres().sign() == 0) {
      throw InputError("preconditioner jacobi needs centres of one sign; take none");
    }
  } else if (asymmetry) {
    const std::string method = options.method == Method::cg ? "CG" : "Cholesky";
    throw InputError(method + " needs a symmetric operator, but " + *asymmetry +
                     "; method bicgstab takes any");
  }
  if (options.preconditioner == Preconditioner::modal && system.partly_fixed &&
      a.coefficients().by_column()) {
    throw InputError(
        "preconditioner modal allows only whole columns to be fixed; take multigrid or auto");
  }
  return !asymmetry;
}

}  // namespace

template <class Scalar>
SetUp<Scalar>::Analysis::Analysis(const ExecutionSpace& space, const StencilOperator<Scalar>& a,
                                  const SolverOptions& options)
    : given(a),
      system(free_operator(space, a)),
      symmetric(check_operator(space, system, options)),
      floating(space, a) {
  // Only with links and grounds do the transforms see that a mode is singular.
  const bool transforms =
      a.coefficients().by_column() && (options.preconditioner == Preconditioner::modal ||
                                       options.preconditioner == Preconditioner::fourier);
  if (floating.count() > 0 && (transforms || (!symmetric && options.refuse_floating))) {
    throw InputError(
        "the system is singular: cell " + to_string(floating.first_cell()) +
        " lies in a region whose rows sum to zero, and which reaches no Dirichlet face "
        "or fixed cell; " +
        (symmetric ? "take preconditioner multigrid or auto"
                   : "only a symmetric operator may have such a region"));
  }
  if (options.xtol > 0.0 || options.preconditioner == Preconditioner::automatic) {
    error_bound.emplace(space, system.a);
  }
}

template <class Scalar>
SetUp<Scalar>::SetUp(const ExecutionSpace& space, const StencilOperator<Scalar>& given,
                     const SolverOptions& wanted, CustomPreconditioner<Scalar> custom)
    : wanted_(with_custom(wanted, custom != nullptr)),
      options_(settled<Scalar>(wanted_)),
      custom_(std::move(custom)),
      analysis_(space, given, options_) {
  build(space);
}

template <class Scalar>
void SetUp<Scalar>::update(const ExecutionSpace& space, const StencilOperator<Scalar>& given) {
  require_same(analysis_.given.grid(), given.grid(), "the new operator");
  usable_ = false;
  analysis_ = {space, given, settled<Scalar>(wanted_)};
  multigrid_is_current_ = false;
  build(space);
  usable_ = true;
}

template <class Scalar>
void SetUp<Scalar>::require_usable() const {
  if (!usable_) throw InputError("the last update failed, so the solver needs another");
}

template <class Scalar>
Choice SetUp<Scalar>::choose(const ExecutionSpace& space,
                             const std::optional<SpectralEstimate>& estimate) const {
  const Preconditioner wanted = options_.preconditioner;
  if (wanted == Preconditioner::fourier || (wanted == Preconditioner::modal && !estimate)) {
    return {wanted, separable::find_structure(space, analysis_.system.a)};
  }
  if (wanted != Preconditioner::automatic) return {wanted};
  if (!may_use_structure(options_)) return {diagonal_preconditioner(centres())};
  return fastest_preconditioner<Scalar>(
      space, {analysis_.system, estimate, error_bound(), floating().count() > 0}, options_);
}

/// Keeps the iteration that it has, if that is still the one to take and can be refreshed.
template <class Scalar>
void SetUp<Scalar>::build(const ExecutionSpace& space) {
  const StencilOperator<Scalar>& a = analysis_.system.a;
  const Preconditioner before = options_.preconditioner;
  options_ = settled<Scalar>(wanted_);
  matrix_ = in_format(space, a, options_.format);
  std::optional<SpectralEstimate> estimate;
  if (may_use_structure(options_) && a.coefficients().by_column())
    estimate = estimate_spectrum(space, a);
  const Choice choice = choose(space, estimate);
  const Preconditioner chosen = options_.preconditioner = choice.preconditioner;

  preconditioner_ = custom_;
  if (chosen == Preconditioner::jacobi) preconditioner_ = std::make_shared<Jacobi<Scalar>>(a);
  const bool kept = iteration_ && chosen == before &&
                    (transforms_ ? transforms_->refactor(space, a, choice.structure,
                                                         estimate.value_or(SpectralEstimate{}))
                                 : iteration_->refresh(space, a));
  if (!kept) {
    transforms_.reset();
    iteration_.reset();
  }
  if (chosen == Preconditioner::multigrid) {
    prepare_multigrid(space);
    preconditioner_ = multigrid_;
    iteration_ = multigrid_;
  } else if (!kept) {
    iteration_ = make_iteration(space, estimate, choice.structure);
  }
  fence(space, "stencilcg::Solver");
}

template <class Scalar>
void SetUp<Scalar>::prepare_multigrid(const ExecutionSpace& space) {
  if (multigrid_) {
    multigrid_->update(space, analysis_.system.a);
  } else {
    multigrid_ = std::make_shared<multigrid::Multigrid<Scalar>>(space, analysis_.system.a);
  }
  multigrid_is_current_ = true;
  sharpened_ = false;
}

template <class Scalar>
std::shared_ptr<Iteration<Scalar>> SetUp<Scalar>::make_iteration(
    const ExecutionSpace& space, const std::optional<SpectralEstimate>& estimate,
    const separable::Structure& structure) {
  const StencilOperator<Scalar>& a = analysis_.system.a;
  const bool jacobi = options_.preconditioner == Preconditioner::jacobi;
  const bool fused = options_.control == Control::device;
  if (options_.method == Method::cholesky) {
    return std::make_shared<BandCholesky<Scalar>>(space, a, floating().one_cell_of_each());
  }
  if (options_.method == Method::bicgstab) {
    if (fused) return std::make_shared<FusedBicgstab<Scalar>>(space, a, jacobi);
    return std::make_shared<TextbookBicgstab<Scalar>>(space, a, matrix_, preconditioner_);
  }
  if (options_.preconditioner == Preconditioner::modal) {
    return transforms_ = std::make_shared<ModalIteration<Scalar>>(
               space, a, structure, estimate.value_or(SpectralEstimate{}), options_.rtol.value());
  }
  if (options_.preconditioner == Preconditioner::fourier) {
    return transforms_ = std::make_shared<FourierIteration<Scalar>>(space, a, structure);
  }
  if (fused) return std::make_shared<FusedCg<Scalar>>(space, a, jacobi);
  return std::make_shared<TextbookCg<Scalar>>(space, a, matrix_, preconditioner_);
}

template <class Scalar>
Index SetUp<Scalar>::most_iterations(const Iteration<Scalar>& running, Index so_far) const {
  // Where modal needs more, the multigrid is faster even with its set-up.
  constexpr Index patience = 40;
  const bool on_trial = wanted_.preconditioner == Preconditioner::automatic &&
                        options_.preconditioner == Preconditioner::modal &&
                        &running == iteration_.get() && so_far < patience;
  return std::min(options_.max_iterations, on_trial ? patience : options_.max_iterations) - so_far;
}

template <class Scalar>
Iteration<Scalar>* SetUp<Scalar>::fallback(const ExecutionSpace& space) {
  if (!symmetric() || centres().sign() == 0) return nullptr;
  try {
    if (!multigrid_is_current_) prepare_multigrid(space);
  } catch (const InputError&) {
    // The solve so far is not lost: it ends with an error that is unknown.
    multigrid_.reset();
  }
  return multigrid_.get();
}

template <class Scalar>
bool SetUp<Scalar>::sharpen_multigrid(const ExecutionSpace& space) {
  if (!multigrid_->in_f32()) return false;
  try {
    multigrid_->take_f64(space, analysis_.system.a);
    sharpened_ = true;
  } catch (const InputError&) {
    prepare_multigrid(space);
  }
  return sharpened_;
}

template <class Scalar>
void SetUp<Scalar>::prepare_solve(const ExecutionSpace& space) {
  require_usable();
  if (sharpened_) prepare_multigrid(space);
}

template <class Scalar>
Field<Scalar>& SetUp<Scalar>::made(const ExecutionSpace& space,
                                   std::optional<Field<Scalar>>& field) const {
  if (field) return *field;
  require_memory({.backend = Field<Scalar>::bytes(given().extents())}, given().grid().ranks());
  return field.emplace(space, "stencilcg::spare", given().grid());
}

template <class Scalar>
Field<Scalar>& SetUp<Scalar>::correction(const ExecutionSpace& space) {
  return made(space, correction_);
}

template <class Scalar>
const Field<Scalar>& SetUp<Scalar>::balanced(const ExecutionSpace& space, const Field<Scalar>& b) {
  if (!options_.refuse_floating || floating().require_balanced(space, b)) return b;
  Field<Scalar>& copy = made(space, balanced_);
  axpby(space, 1, b, 0, copy);
  floating().remove_net_sources(space, copy);
  return copy;
}

template <class Scalar>
double SetUp<Scalar>::unplanned_bytes() const {
  const Extents part = given().extents();
  const bool planned =
      iteration_ == multigrid_ && (given().fixed().any() || !given().coefficients().by_column() ||
                                   wanted_.preconditioner == Preconditioner::multigrid);
  const double grown =
      !multigrid_ ? 0 : multigrid_->bytes() - (planned ? multigrid_->expected_bytes() : 0);
  return std::max(grown, 0.0) +
         Field<Scalar>::bytes(part) * ((correction_ ? 1 : 0) + (balanced_ ? 1 : 0));
}

template class SetUp<float>;
template class SetUp<double>;

}  // namespace stencilcg
