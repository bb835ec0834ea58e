#include "stencilcg/modal/multigrid.hpp"

#include <algorithm>

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/modal/cycle_kernels.hpp"

namespace stencilcg::modal {
namespace {

/// Whether a level is not worth a launch for each step.
template <class Scalar>
bool is_small(const Planes<Scalar>& level) {
  return Index{level.height} * level.width <= (on_gpu ? 512 : 1024);
}

/// Runs each step of a cycle as a kernel of its own.
template <class Scalar>
struct Launches {
  const ExecutionSpace& space;
  const Window<Scalar>& window;

  template <class Kernel>
  void operator()(const char* label, const Lattice& lattice, const Kernel& kernel) const {
    window.for_each(space, label, lattice, kernel);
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
      if (p.j < lattice.width) kernel.template visit<Lanes>(p);
    }
    if constexpr (on_gpu) team.team_barrier();
  }
};

// The two legs are constexpr only so that each may run on whichever side its `run` does.

/// Smooths a level whose smoothing has started, and starts the next.
template <class Run, class Fine, class Scalar>
constexpr void descend(const Run& run, const LevelPair<Fine, Scalar>& pair) {
  for (int colour = 1; colour < Colours<Fine>::count; ++colour) {
    run("stencilcg::modal::smooth", Colours<Fine>::lattice(pair.fine, colour),
        Smooth<Fine>{pair.fine});
  }
  run("stencilcg::modal::level_residual", Colours<Fine>::before_last(pair.fine),
      FindResidual<Fine, Scalar>{pair});
  run("stencilcg::modal::restrict", Lattice{pair.coarse.u.height, pair.coarse.u.width},
      Restrict<Fine, Scalar>{pair});
}

template <class Run, class Fine, class Scalar>
constexpr void ascend(const Run& run, const LevelPair<Fine, Scalar>& pair) {
  run("stencilcg::modal::interpolate", Colours<Fine>::before_last(pair.fine),
      Interpolate<Fine, Scalar>{pair});
  for (int colour = Colours<Fine>::count - 1; colour >= 0; --colour) {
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
  [[nodiscard]] STENCILCG_INLINE LevelPair<Fine, Scalar> pair(const Fine& fine, Scalar* residual,
                                                              int coarse) const {
    return {fine,
            {residual, fine.u.height, fine.u.width, fine.u.group_size},
            levels[coarse].to_finer,
            equations(coarse)};
  }

  [[nodiscard]] STENCILCG_INLINE auto pair(int fine) const {
    return pair(equations(fine), levels[fine].residual, fine + 1);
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
    for (int level = first; level < last; ++level) descend(run, cycle.pair(level));
    run("", Lattice{1, 1}, Smooth<CoarseEquations<Scalar>>{cycle.equations(last)});
    for (int level = last - 1; level >= first; --level) ascend(run, cycle.pair(level));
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
                             const Survey& survey, Index groups)
    : hierarchy_(space, a, survey),
      device_levels_("stencilcg::modal::levels", hierarchy_.levels().size()) {
  const int group_size = Modes::of<Scalar>(a.extents().zdim).group_size;
  const Index fine_size = Planes<Scalar>::of(a.extents()).size(groups);
  Index size = fine_size;
  for (const auto& [to_finer, boxes] : hierarchy_.levels()) {
    const Planes<Scalar> planes{nullptr, to_finer.along_i.coarse(), to_finer.along_j.coarse(),
                                group_size};
    levels_.push_back({to_finer, {{boxes, planes.width, {}}, planes, planes}, nullptr});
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
  run("stencilcg::modal::start_cycle", Lattice{fine.u.height, fine.u.width},
      StartSmoothing<FineEquations<Scalar>>{fine});
  if (levels_.empty()) return;

  const Cycle<Scalar> cycle{levels_.data(), static_cast<int>(levels_.size()), gap};
  const auto top = cycle.pair(fine, storage_.data(), 0);
  descend(run, top);
  int level = 0;
  while (!is_small(levels_[level].equations.u)) descend(run, cycle.pair(level++));
  cycle_small_levels(space, window, {device_levels_.data(), cycle.count, gap}, level);
  while (level > 0) ascend(run, cycle.pair(--level));
  ascend(run, top);
}

template class Multigrid<float>;
template class Multigrid<double>;

}  // namespace stencilcg::modal
