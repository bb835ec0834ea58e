#include "stencilcg/modal/multigrid.hpp"

#include <algorithm>

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/modal/cycle_kernels.hpp"

namespace stencilcg::modal {
namespace {

template <class Fine>
LevelHalos plan_halos(const Shares& shares, Index point_bytes) {
  LevelHalos halos{shares.halo({.corners = true}, point_bytes), {}, shares.gather(point_bytes)};
  for (int colour = 0; colour < Colours<Fine>::count; ++colour) {
    const auto only = [colour](Index i, Index j) { return Colours<Fine>::of(i, j) == colour; };
    halos.of_colour.at(colour) =
        shares.halo({.corners = !Colours<Fine>::five_point, .only = only}, point_bytes);
  }
  return halos;
}

/// In place of a colour, where all have changed.
constexpr int all_colours = -1;

/// Runs each step of a cycle as a kernel of its own.
template <class Scalar>
struct Launches {
  const ExecutionSpace& space;
  const Window<Scalar>& window;

  template <class Kernel>
  void operator()(const char* label, const Lattice& lattice, const Kernel& kernel) const {
    window.for_each(space, label, lattice, kernel);
  }

  /// Fills the ghosts of `planes` in the colour that has changed.
  void share(const LevelHalos* halos, int colour, const Planes<Scalar>& planes) const {
    window.share(space, colour == all_colours ? halos->all : halos->of_colour.at(colour), planes);
  }
};

/// Runs each step of a cycle within one team, for one pack of modes.
template <int Lanes>
struct WithinTeam {
  const Team& team;
  Point pack;

  template <class Kernel>
  KOKKOS_INLINE_FUNCTION void operator()(const char* /*label*/, const Lattice& lattice,
                                         const Kernel& kernel) const {
    const int columns = lattice.columns();
    for (int n = team.team_rank(); n < lattice.rows() * columns; n += team.team_size()) {
      const Point p{pack.group, pack.lane, lattice.i(n / columns),
                    lattice.j(n / columns, n % columns)};
      if (p.j < lattice.j_end) kernel.template visit<Lanes>(p);
    }
    if constexpr (on_gpu) team.team_barrier();
  }

  /// Each rank holds these levels whole.
  template <class Scalar>
  KOKKOS_INLINE_FUNCTION void share(const LevelHalos* /*halos*/, int /*colour*/,
                                    const Planes<Scalar>& /*planes*/) const {}
};

/// What one step down or up the cycle works on.
template <class Fine, class Scalar>
struct Leg {
  LevelPair<Fine, Scalar> pair;
  const LevelHalos* fine_halos;
  const LevelHalos* coarse_halos;
};

// The two legs are constexpr only so that each may run on whichever side its `run` does.

/// Smooths a level whose smoothing has started, and starts the next.
template <class Run, class Fine, class Scalar>
constexpr void descend(const Run& run, const Leg<Fine, Scalar>& leg) {
  const LevelPair<Fine, Scalar>& pair = leg.pair;
  run.share(leg.fine_halos, all_colours, pair.fine.u);
  for (int colour = 1; colour < Colours<Fine>::count; ++colour) {
    run("stencilcg::modal::smooth", Colours<Fine>::lattice(pair.fine, colour),
        Smooth<Fine>{pair.fine});
    run.share(leg.fine_halos, colour, pair.fine.u);
  }
  run("stencilcg::modal::level_residual", Colours<Fine>::before_last(pair.fine),
      FindResidual<Fine, Scalar>{pair});
  run.share(leg.fine_halos, all_colours, pair.residual);
  run("stencilcg::modal::restrict", Lattice::all(pair.interpolation.coarsened(pair.fine.u.part())),
      Restrict<Fine, Scalar>{pair});
}

template <class Run, class Fine, class Scalar>
constexpr void ascend(const Run& run, const Leg<Fine, Scalar>& leg) {
  const LevelPair<Fine, Scalar>& pair = leg.pair;
  run.share(leg.coarse_halos, 0, pair.coarse.u);
  run("stencilcg::modal::interpolate", Colours<Fine>::before_last(pair.fine),
      Interpolate<Fine, Scalar>{pair});
  for (int colour = Colours<Fine>::count - 1, changed = all_colours; colour >= 0;
       changed = colour--) {
    run.share(leg.fine_halos, changed, pair.fine.u);
    run("stencilcg::modal::smooth", Colours<Fine>::lattice(pair.fine, colour),
        Smooth<Fine>{pair.fine});
  }
}

/// The coarse levels of one cycle.
template <class Scalar>
struct Cycle {
  const typename Multigrid<Scalar>::Level* levels;
  int count;
  ModeValues<const Scalar> gap;

  [[nodiscard]] STENCILCG_INLINE CoarseEquations<Scalar> equations(int level) const {
    CoarseEquations<Scalar> result = levels[level].equations;
    result.a.gap = gap;
    return result;
  }

  template <class Fine>
  [[nodiscard]] STENCILCG_INLINE Leg<Fine, Scalar> leg(const Fine& fine, Scalar* residual,
                                                       const LevelHalos* halos, int coarse) const {
    return {{fine, fine.u.stored_at(residual), levels[coarse].to_finer, equations(coarse)},
            halos,
            levels[coarse].halos};
  }
  [[nodiscard]] STENCILCG_INLINE auto leg(int fine) const {
    return leg(equations(fine), levels[fine].residual, levels[fine].halos, fine + 1);
  }
};

/// The bottom of the cycle, from level `first` down and back, with a team for each pack of modes.
template <class Scalar, int Lanes>
struct SmallLevels {
  Cycle<Scalar> cycle;
  int first;
  const int* groups;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int packs = cycle.gap.group_size / Lanes;
    const WithinTeam<Lanes> run{
        team, {groups[team.league_rank() / packs], team.league_rank() % packs * Lanes, 0, 0}};
    const int last = cycle.count - 1;
    // Restriction has started only the points over this rank's part.
    const CoarseEquations<Scalar> top = cycle.equations(first);
    run("", Lattice::all(top.u.part()), StartSmoothing<CoarseEquations<Scalar>>{top});
    for (int level = first; level < last; ++level) descend(run, cycle.leg(level));
    run("", Lattice{0, 1, 0, 1}, Smooth<CoarseEquations<Scalar>>{cycle.equations(last)});
    for (int level = last - 1; level >= first; --level) ascend(run, cycle.leg(level));
  }
};

template <class Scalar>
void cycle_small_levels(const ExecutionSpace& space, const Window<Scalar>& window,
                        const Cycle<Scalar>& cycle, int first) {
  window.modes().template with_lanes<Scalar>([&](auto lanes) {
    constexpr int lane_count = decltype(lanes)::value;
    const Kokkos::TeamPolicy<ExecutionSpace> teams(
        space, window.count() * cycle.gap.group_size / lane_count, on_gpu ? 128 : 1);
    Kokkos::parallel_for("stencilcg::modal::small_levels", teams,
                         SmallLevels<Scalar, lane_count>{cycle, first, window.selected()});
  });
}

}  // namespace

template <class Scalar>
Multigrid<Scalar>::Multigrid(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                             const Survey& survey, const Window<Scalar>& window)
    : hierarchy_(space, a, survey),
      device_levels_("stencilcg::modal::levels", hierarchy_.levels().size()) {
  const Index groups = window.capacity();
  halos_.reserve(1 + hierarchy_.levels().size());
  halos_.push_back(plan_halos<FineEquations<Scalar>>(hierarchy_.finest(), window.point_bytes()));
  const Index fine_size = Planes<Scalar>::of(a.extents()).size(groups);
  Index size = fine_size;
  for (const auto& [to_finer, shares, boxes] : hierarchy_.levels()) {
    const auto planes = Planes<Scalar>::on(shares.part(), window.modes().group_size);
    halos_.push_back(plan_halos<CoarseEquations<Scalar>>(shares, window.point_bytes()));
    levels_.push_back({to_finer, {{boxes, {}}, planes, planes}, nullptr, &halos_.back()});
    size += 3 * planes.size(groups);
  }
  storage_ = allocate_zeros<decltype(storage_)>(space, "stencilcg::modal::multigrid", size);

  Scalar* next = storage_.data() + fine_size;
  for (Level& level : levels_) {
    for (Scalar** data : {&level.equations.u.data, &level.equations.f.data, &level.residual}) {
      *data = std::exchange(next, next + level.equations.u.size(groups));
    }
  }
  using Source = Kokkos::View<const Level*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  Kokkos::deep_copy(space, device_levels_, Source(levels_.data(), levels_.size()));
}

template <class Scalar>
void Multigrid<Scalar>::apply(const ExecutionSpace& space, const Window<Scalar>& window,
                              const FineEquations<Scalar>& fine,
                              const ModeValues<const Scalar>& gap) const {
  const Launches<Scalar> run{space, window};
  run("stencilcg::modal::start_cycle", Lattice::all(fine.u.part()),
      StartSmoothing<FineEquations<Scalar>>{fine});
  if (levels_.empty()) return;

  const Cycle<Scalar> cycle{levels_.data(), static_cast<int>(levels_.size()), gap};
  const auto top = cycle.leg(fine, storage_.data(), halos_.data(), 0);
  descend(run, top);
  int level = 0;
  while (!is_small(hierarchy_.levels()[level].shares.plane())) descend(run, cycle.leg(level++));
  const Level& first_small = levels_[level];
  window.share(space, first_small.halos->gather, first_small.equations.f);
  cycle_small_levels(space, window, {device_levels_.data(), cycle.count, gap}, level);
  while (level > 0) ascend(run, cycle.leg(--level));
  ascend(run, top);
}

template class Multigrid<float>;
template class Multigrid<double>;

}  // namespace stencilcg::modal
