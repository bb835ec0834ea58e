#include "stencilcg/aggregation/level.hpp"

#include <optional>

#include "stencilcg/grid/memory.hpp"
#include "stencilcg/grid/segments.hpp"
#include "stencilcg/grid/sweep.hpp"

namespace stencilcg::aggregation {
namespace {

constexpr Index max_repeated_cells = 4096;

Grid coarse_grid(const Grid& finer, const Coarsening& step) {
  if (step.coarse().cells() <= max_repeated_cells) return step.coarse();
  return {step.coarse(), finer.ranks(), step.merged(finer.part())};
}

struct EncodeFreedom : PointwiseKernel<float, 0> {
  Stencil<float> bits;
  const float* free;
  float* freedom;

  template <class Site, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, Column /*column*/, Sums& /*sums*/) const {
    site.store(freedom, site.clip(apply_stencil(bits, site.around(free))));
  }
};

template <class Scalar>
void divide_by_centres(const ExecutionSpace& space, const ColumnStencil<Scalar>& a, double scale,
                       Field<float>& field) {
  const auto columns = a.on_part();
  const auto cells = Global<float>::of(field);
  for_each_segment(
      space, "stencilcg::multigrid::invert", a.grid().part(), {0, a.extents().zdim},
      KOKKOS_LAMBDA(Index i, Index j, Interval segment) {
        const auto inverse = static_cast<float>(columns(i, j).inverse_centre / scale);
        for (Index k = segment.begin; k < segment.end; ++k) cells(i, j)[k] *= inverse;
      });
}

/// Links within a merged cell vanish. Those between two are twice as long, and so half as strong.
template <class Fine>
struct AddUpChildren {
  Fine fine;
  Coarsening step;
  StoredConductances coarse;

  KOKKOS_FUNCTION void operator()(Index i, Index j, Interval segment) const {
    const Merge merges[3] = {step.i, step.j, step.k};
    for (Index k = segment.begin; k < segment.end; ++k) {
      const Interval children[3] = {step.i.children(i), step.j.children(j), step.k.children(k)};
      Conductances sum{};
      for (int corner = 0; corner < 8; ++corner) {
        const Index at[3] = {children[0].begin + corner / 4, children[1].begin + corner / 2 % 2,
                             children[2].begin + corner % 2};
        if (at[0] == children[0].end || at[1] == children[1].end || at[2] == children[2].end)
          continue;
        const Conductances child = fine(at[0], at[1], at[2]);
        for (int axis = 0; axis < 3; ++axis) {
          if (at[axis] + 1 == children[axis].end) sum.link[axis] += child.link[axis];
          sum.wall[axis] += child.wall[axis];
        }
        sum.ground += child.ground;
      }
      for (int axis = 0; axis < 3; ++axis) {
        sum.link[axis] *= merges[axis].shift == 1 ? 0.5F : 1;
        sum.wall[axis] *= merges[axis].wall_share;
      }
      coarse(i, j, k) = sum;
    }
  }
};

void set_coefficients(const ExecutionSpace& space, const StoredConductances& network,
                      CoarseLevel& level) {
  const auto south = Global<float>::of(level.south);
  const auto east = Global<float>::of(level.east);
  const auto top = Global<float>::of(level.top);
  const auto diagonal = Global<float>::of(level.diagonal);
  const auto inverse = Global<float>::of(level.inverse_diagonal);
  const Grid& grid = level.f.grid();
  for_each_segment(
      space, "stencilcg::multigrid::coefficients", grid.part(), {0, grid.whole().zdim},
      KOKKOS_LAMBDA(Index i, Index j, Interval segment) {
        for (Index k = segment.begin; k < segment.end; ++k) {
          const Conductances c = network(i, j, k);
          float sum = c.ground + network(i - 1, j, k).link[0] + network(i, j - 1, k).link[1] +
                      (k > 0 ? network(i, j, k - 1).link[2] : 0);
          for (int axis = 0; axis < 3; ++axis) sum += c.link[axis] + c.wall[axis];
          south(i, j)[k] = -c.link[0];
          east(i, j)[k] = -c.link[1];
          top(i, j)[k] = -c.link[2];
          diagonal(i, j)[k] = sum;
          inverse(i, j)[k] = sum > 1e-30F ? 1 / sum : 0;
        }
      });
  level.south.exchange_halo(space);
  level.east.exchange_halo(space);
}

Exchange gather_of(const Grid& finer, const Coarsening& step, const Grid& coarse, Index words) {
  if (!coarse.ranks().alone()) return {};
  const auto owners = [&](int rank) { return step.merged(finer.part(rank)); };
  return Exchange::of_all(finer.mailbox(), owners,
                          words * coarse.whole().zdim * Index{sizeof(float)});
}

/// Completes `level`, and returns its conductances, ghosts included.
template <class Fine>
Field<float> coarsen(const ExecutionSpace& space, const Grid& finer, const Fine& fine,
                     CoarseLevel& level) {
  const Grid& grid = level.f.grid();
  const Index zdim = grid.whole().zdim;
  Field<float> words(space, "stencilcg::multigrid::conductances",
                     grid.with_zdim(conductance_words * zdim));
  const StoredConductances network{Global<float>::of(words)};
  for_each_segment(space, "stencilcg::multigrid::merge", level.over_finer, {0, zdim},
                   AddUpChildren<Fine>{fine, level.from_finer, network});
  gather_of(finer, level.from_finer, grid, conductance_words).run(space, words.columns());
  grid.exchange({.corners = true}, zdim * Index{sizeof(Conductances)}).run(space, words.columns());
  set_coefficients(space, network, level);
  return words;
}

}  // namespace

CoarseLevel::CoarseLevel(const ExecutionSpace& space, const Grid& finer, const Coarsening& step)
    : Level(space, coarse_grid(finer, step)),
      from_finer(step),
      over_finer(step.merged(finer.part())),
      gather(gather_of(finer, step, f.grid(), 1)),
      south(space, "stencilcg::multigrid::south", f.grid()),
      east(space, "stencilcg::multigrid::east", f.grid()),
      top(space, "stencilcg::multigrid::top", f.grid()),
      diagonal(space, "stencilcg::multigrid::diagonal", f.grid()) {}

template <class Scalar>
std::vector<CoarseLevel> build_levels(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                                      double scale, const std::vector<Coarsening>& steps,
                                      Level& finest) {
  const Grid& grid = a.grid();
  // Each level has eight fields, and its conductances take as much again for a while.
  double shares = 0;
  for (const Coarsening& step : steps) {
    shares +=
        static_cast<double>(step.coarse().cells()) / static_cast<double>(grid.whole().cells());
  }
  require_memory(
      {.backend = 16 * shares * static_cast<double>(grid.local().cells()) * sizeof(float)},
      grid.ranks());

  Field<float>& free = finest.inverse_diagonal;
  const Field<float>& freedom = finest.spare;
  a.fixed().mark(space, true, free);
  stencil_sweep(
      space, "stencilcg::multigrid::freedom", free,
      EncodeFreedom{{}, stencil_cast<float>(freedom_bits), free.data(), finest.spare.data()});
  finest.halo.run(space, freedom.columns());
  divide_by_centres(space, a, scale, free);

  const auto coefficients = a.surroundings(space);
  const FineConductances<Scalar> fine{
      PatchArray<const ColumnCoefficients<Scalar>>::on(grid.surroundings(), coefficients.data()),
      scale, Global<const float>::of(freedom)};
  std::vector<CoarseLevel> levels;
  std::optional<Field<float>> words;
  for (const Coarsening& step : steps) {
    const Grid finer = levels.empty() ? grid : levels.back().f.grid();
    CoarseLevel& level = levels.emplace_back(space, finer, step);
    words = words ? coarsen(space, finer, StoredConductances{Global<float>::of(*words)}, level)
                  : coarsen(space, finer, fine, level);
  }
  return levels;
}

template std::vector<CoarseLevel> build_levels(const ExecutionSpace&, const ColumnStencil<float>&,
                                               double, const std::vector<Coarsening>&, Level&);
template std::vector<CoarseLevel> build_levels(const ExecutionSpace&, const ColumnStencil<double>&,
                                               double, const std::vector<Coarsening>&, Level&);

}  // namespace stencilcg::aggregation
