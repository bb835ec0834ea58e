#include "stencilcg/modal/relaxation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stencilcg::modal {
namespace {

template <class Scalar>
struct SquareOfRhs {
  Planes<Scalar> f;
  ModeValues<double> squares;

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE auto term(const Point& p) const {
    const auto value = load_pack<Lanes>(f.at(p));
    return value * value;
  }
  STENCILCG_INLINE void finish(const Point& mode, double sum) const { *squares.at(mode) = sum; }
};

template <class Scalar>
struct KeepResidual {
  FineEquations<Scalar> equations;
  ModeValues<double> squares;

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE auto term(const Point& p) const {
    const auto residual = equations.template residual<Lanes>(p);
    store_pack(equations.f.at(p), residual);
    return residual * residual;
  }
  STENCILCG_INLINE void finish(const Point& mode, double sum) const { *squares.at(mode) = sum; }
};

/// The first half sweep, from u = 0, which also clears the other colour.
template <class Scalar>
struct Start {
  FineEquations<Scalar> equations;
  ModeValues<const Scalar> factors;

  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& p) const {
    Pack<Scalar, Lanes> u{};
    if ((p.i + p.j) % 2 == 0) {
      u = load_pack<Lanes>(factors.at(p)) * equations.template first_correction<Lanes>(p);
    }
    store_pack(equations.u.at(p), u);
  }
};

/// u <- u + factor (f - A u) / diagonal on one colour: two words for each cell of the plane.
template <class Scalar>
struct OverRelax {
  FineEquations<Scalar> equations;
  ModeValues<const Scalar> factors;

  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& p) const {
    Scalar* const u = equations.u.at(p);
    store_pack(u, load_pack<Lanes>(u) +
                      load_pack<Lanes>(factors.at(p)) * equations.template correction<Lanes>(p));
  }
};

/// Young's best factor for a bound on Jacobi's rate; the error then falls by factor - 1 a sweep.
/// 0 where that is too slow ever to pay.
double best_factor(const Survey& survey, double cosine) {
  const double diagonal = 1 + survey.growth * std::abs(cosine - survey.weakest_cosine);
  if (!(survey.dominance < 0.999 * diagonal)) return 0;
  const double rate = survey.dominance / diagonal;
  return 2 / (1 + std::sqrt(1 - rate * rate));
}

/// A GPU takes all groups at once; a CPU takes as many as stay in its caches from sweep to sweep.
Index relaxation_groups(const ExecutionSpace& space, const Extents& extents, const Modes& modes) {
  constexpr Index cells_per_thread = 1 << 15;
  const Index fit = cells_per_thread * space.concurrency() /
                    (std::max<Index>(extents.columns(), 1) * modes.group_size);
  return on_gpu ? modes.groups() : std::clamp<Index>(fit, 1, modes.groups());
}

}  // namespace

template <class Scalar>
Relaxation<Scalar>::Relaxation(const ExecutionSpace& space, const Grid& grid, const Survey& survey)
    : modes_(Modes::of<Scalar>(grid.whole().zdim)),
      factors_(space, "stencilcg::modal::factors", modes_, 1,
               [&](Index mode) { return best_factor(survey, mode_cosine(mode, modes_.count)); }),
      window_(grid, relaxation_groups(space, grid.local(), modes_)),
      squares_("stencilcg::modal::squares", modes_, window_.capacity()),
      halo_(grid.exchange({}, window_.point_bytes())) {
  for (const int colour : {0, 1}) {
    const auto only = [colour](Index i, Index j) { return (i + j) % 2 == colour; };
    halo_of_colour_.at(colour) = grid.exchange({.only = only}, window_.point_bytes());
  }
}

/// The half sweeps that bring a group of the window to the goal, or 1 if multigrid is cheaper.
template <class Scalar>
int Relaxation<Scalar>::half_sweeps(Index first, int group, double goal) const {
  double most = 0;
  for (int lane = 0; lane < modes_.group_size; ++lane) {
    const double factor = factors_[first + group][lane];
    const double excess = std::sqrt(squares_[group][lane] / goal);
    if (!(excess > 1)) continue;
    if (factor == 0) return 1;
    // The residual stays above its asymptote by a small multiple, which the 3 covers.
    most = std::max({most, 0.5, std::log(3 * excess) / -std::log(factor - 1)});
  }
  if (most > max_sweeps) return 1;
  return 1 + static_cast<int>(std::ceil(2 * most));
}

template <class Scalar>
void Relaxation<Scalar>::run_window(const ExecutionSpace& space,
                                    const FineEquations<Scalar>& equations, Index first, int count,
                                    double goal) {
  const Lattice plane = Lattice::all(equations.u.part());
  const auto factors = factors_.constants().from(first);
  std::vector<int> groups(count);
  std::iota(groups.begin(), groups.end(), 0);
  window_.select(space, groups);
  window_.sum(space, "stencilcg::modal::norms", plane,
              SquareOfRhs<Scalar>{equations.f, squares_.values()});
  window_.for_each(space, "stencilcg::modal::start", plane, Start<Scalar>{equations, factors});
  window_.share(space, halo_, equations.u);
  squares_.download(space);

  // With the slowest groups first, the others drop off the end of the window.
  std::vector<int> needed(count);
  for (int group = 0; group < count; ++group) needed[group] = half_sweeps(first, group, goal);
  half_sweeps_done_ += std::accumulate(needed.begin(), needed.end(), Index{0});
  std::stable_sort(groups.begin(), groups.end(),
                   [&](int a, int b) { return needed[a] > needed[b]; });
  window_.select(space, groups);
  for (int done = 1, active = count; done < needed[groups.front()]; ++done) {
    while (needed[groups[active - 1]] <= done) --active;
    window_.keep(active);
    window_.for_each(space, "stencilcg::modal::over_relax",
                     Lattice::checkerboard(equations.u.part(), done % 2),
                     OverRelax<Scalar>{equations, factors});
    window_.share(space, halo_of_colour_.at(done % 2), equations.u);
  }

  window_.keep(count);
  window_.sum(space, "stencilcg::modal::residual", plane,
              KeepResidual<Scalar>{equations, squares_.values()});
  squares_.download(space);
}

template <class Scalar>
std::vector<double> Relaxation<Scalar>::run(const ExecutionSpace& space,
                                            const FineEquations<Scalar>& equations, double goal) {
  std::vector<double> squares;
  for (Index first = 0; first < modes_.groups(); first += window_.capacity()) {
    const auto count = static_cast<int>(std::min(window_.capacity(), modes_.groups() - first));
    run_window(space, from_group(equations, first), first, count, goal);
    for (int group = 0; group < count; ++group) {
      squares.insert(squares.end(), squares_[group].begin(), squares_[group].end());
    }
  }
  return squares;
}

template class Relaxation<float>;
template class Relaxation<double>;

}  // namespace stencilcg::modal
