#include "stencilcg/driver/memory_plan.hpp"

#include <algorithm>

#include "stencilcg/direct/band_cholesky.hpp"
#include "stencilcg/driver/settled_options.hpp"
#include "stencilcg/krylov/fused_bicgstab.hpp"
#include "stencilcg/krylov/fused_cg.hpp"
#include "stencilcg/krylov/textbook_bicgstab.hpp"
#include "stencilcg/krylov/textbook_cg.hpp"
#include "stencilcg/multigrid/multigrid.hpp"
#include "stencilcg/separable/fourier_iteration.hpp"
#include "stencilcg/separable/modal_iteration.hpp"

namespace stencilcg {

template <class Scalar>
double solver_bytes(const Extents& extents, const SolverOptions& wanted, bool irregular, int ranks,
                    double free_share) {
  const SolverOptions options = settled<Scalar>(wanted);
  const double field = Field<Scalar>::bytes(extents);
  const bool fused = options.control == Control::device;
  const auto may_be = [&](Preconditioner kind) {
    return options.preconditioner == kind ||
           (options.preconditioner == Preconditioner::automatic && may_use_structure(options) &&
            (irregular || kind != Preconditioner::multigrid));
  };
  double most = field * (fused ? FusedCg<Scalar>::field_count : TextbookCg<Scalar>::field_count);
  if (options.method == Method::cholesky) most = BandCholesky<Scalar>::bytes(extents);
  if (options.method == Method::bicgstab) {
    most = field *
           (fused ? FusedBicgstab<Scalar>::field_count : TextbookBicgstab<Scalar>::field_count);
  }
  if (may_be(Preconditioner::modal)) most = std::max(most, ModalIteration<Scalar>::bytes(extents));
  if (may_be(Preconditioner::fourier)) {
    most = std::max(most, FourierIteration<Scalar>::bytes(extents, ranks, irregular));
  }
  if (may_be(Preconditioner::multigrid)) {
    most = std::max(most, multigrid::Multigrid<Scalar>::typical_bytes(extents, free_share));
  }
  return most + format_bytes<Scalar>(extents, options.format) +
         (irregular ? ColumnCoefficients<Scalar>::bytes(Patch::whole(extents)) : 0);
}

template double solver_bytes<float>(const Extents&, const SolverOptions&, bool, int, double);
template double solver_bytes<double>(const Extents&, const SolverOptions&, bool, int, double);

}  // namespace stencilcg
