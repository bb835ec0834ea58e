#include "miniapp/bench/timed/system.hpp"

#include "miniapp/backend/load_medium.hpp"
#include "miniapp/bench/timed/media.hpp"
#include "stencilcg/driver/memory_plan.hpp"
#include "stencilcg/grid/memory.hpp"
#include "stencilcg/validation/reference_cg.hpp"

namespace stencilcg::miniapp {
namespace {

template <class Scalar>
MemoryNeed memory_need(const Case& job, bool with_csr) {
  const Extents part = Decomposition(job.grid, world()).local();
  const double field = Field<Scalar>::bytes(part);
  if (job.is_medium()) {
    // A deck's inputs are checked as they are loaded, and its multigrid as that is made.
    const BenchmarkOutline known = job.deck ? BenchmarkOutline{} : benchmark_outline(job.problem);
    const double inputs = known.bytes_per_cell * static_cast<double>(part.cells());
    MediumOutline outline = job.deck ? outline_of(*job.deck) : MediumOutline{};
    outline.conducting_share = known.conducting_share;
    return {inputs + MediumSolver<Scalar>::bytes(part, job.solver, outline, world().size())};
  }
  const bool by_cell = job.deck && stencil_by_cell(*job.deck);
  const bool fixed = job.fixed != BenchmarkMask::none || (job.deck && job.deck->fixed);
  const double coefficients =
      ColumnCoefficients<Scalar>::bytes(Patch::whole(part)) + (by_cell ? stencil_size * field : 0);
  const double conductivity = static_cast<double>(part.columns()) * sizeof(double);
  double work = solver_bytes<Scalar>(part, job.solver, fixed || by_cell, world().size());
  if (with_csr) {
    constexpr int vectors = 2 + ReferenceCg<Scalar>::vector_count;
    work = std::max(work, ReferenceMatrix<Scalar>::bytes(part) + vectors * field);
  }
  return {coefficients + 2 * field + work,
          on_gpu ? ColumnCoefficients<Scalar>::staging_bytes(Patch::whole(part), part.zdim) +
                       conductivity
                 : 0};
}

}  // namespace

std::vector<std::string> operator_names() { return benchmark_problem_names(); }

void require_room(const Case& job, bool with_csr) {
  if (with_csr && job.solver.method != Method::cg) throw InputError("--csr needs method cg");
  if (with_csr) require_one_rank(world(), "--csr");
  MemoryNeed need;
  world().agree([&] {
    need = job.precision == Precision::f32 ? memory_need<float>(job, with_csr)
                                           : memory_need<double>(job, with_csr);
  });
  require_memory(need, world());
}

}  // namespace stencilcg::miniapp
