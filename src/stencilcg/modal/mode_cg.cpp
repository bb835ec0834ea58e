#include "stencilcg/modal/mode_cg.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/modal/relaxation.hpp"

namespace stencilcg::modal {
namespace {

/// Stands in place of |r|^2 for a mode that has met a direction of the wrong curvature.
constexpr double indefinite_mode = -1;

/// What the kernels of one iteration share. The equations' u is the solution and their f is r.
template <class Scalar>
struct Workspace {
  FineEquations<Scalar> equations;
  Planes<Scalar> z;
  Planes<Scalar> p;
  ModeValues<Scalar> step;  ///< beta, and then alpha
  ModeValues<double> rho;
  ModeValues<double> squares;
  double goal;
  int sign;
  bool first;

  /// A converged mode takes steps of zero until the rest of its group follows.
  [[nodiscard]] STENCILCG_INLINE bool moves(const Point& mode) const {
    return (first || *squares.at(mode) > goal) && *rho.at(mode) != 0;
  }
};

/// rho = r.z, and beta
template <class Scalar>
struct FindRho : Workspace<Scalar> {
  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE auto term(const Point& at) const {
    return load_pack<Lanes>(this->equations.f.at(at)) * load_pack<Lanes>(this->z.at(at));
  }
  STENCILCG_INLINE void finish(const Point& mode, double sum) const {
    const bool continues = !this->first && this->moves(mode);
    *this->step.at(mode) = static_cast<Scalar>(continues ? sum / *this->rho.at(mode) : 0);
    *this->rho.at(mode) = sum;
  }
};

/// p = z + beta p
template <class Scalar>
struct Redirect : Workspace<Scalar> {
  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& at) const {
    auto direction = load_pack<Lanes>(this->z.at(at));
    if (!this->first) {
      direction =
          direction + load_pack<Lanes>(this->step.at(at)) * load_pack<Lanes>(this->p.at(at));
    }
    store_pack(this->p.at(at), direction);
  }
};

/// alpha = rho / p.Ap
template <class Scalar>
struct FindAlpha : Workspace<Scalar> {
  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE auto term(const Point& at) const {
    return load_pack<Lanes>(this->p.at(at)) *
           this->equations.a.template product<Lanes>(at, this->p);
  }
  STENCILCG_INLINE void finish(const Point& mode, double sum) const {
    const bool moves = this->moves(mode) && sum != 0;
    const bool indefinite = moves && this->sign * sum < 0;
    *this->step.at(mode) =
        static_cast<Scalar>(moves && !indefinite ? *this->rho.at(mode) / sum : 0);
    *this->squares.at(mode) = indefinite ? indefinite_mode : 0;
  }
};

/// u += alpha p, r -= alpha A p, and r.r
template <class Scalar>
struct Advance : Workspace<Scalar> {
  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE auto term(const Point& at) const {
    const FineEquations<Scalar>& mode = this->equations;
    const auto alpha = load_pack<Lanes>(this->step.at(at));
    const auto u = load_pack<Lanes>(mode.u.at(at)) + alpha * load_pack<Lanes>(this->p.at(at));
    const auto r =
        load_pack<Lanes>(mode.f.at(at)) - alpha * mode.a.template product<Lanes>(at, this->p);
    store_pack(mode.u.at(at), u);
    store_pack(mode.f.at(at), r);
    return r * r;
  }
  STENCILCG_INLINE void finish(const Point& mode, double sum) const {
    if (*this->squares.at(mode) != indefinite_mode) *this->squares.at(mode) = sum;
  }
};

/// Enough groups to keep the back end busy, and few enough that their workspace stays small.
Index cg_groups(const Extents& extents, const Modes& modes) {
  const Index cells = on_gpu ? 1 << 22 : ExecutionSpace().concurrency() << 14;
  const Index groups = divide_up(cells, std::max<Index>(extents.columns(), 1) * modes.group_size);
  // The weakest modes lie in two groups, which a GPU is quicker to take together.
  return std::min(std::max<Index>(groups, on_gpu ? 2 : 1), modes.groups());
}

double total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// The level to which the greater `demands` must be cut for all to fit in `budget`.
double fair_share(std::vector<double> demands, double budget) {
  std::sort(demands.begin(), demands.end());
  auto left = static_cast<double>(demands.size());
  for (const double demand : demands) {
    if (demand > budget / left) return budget / left;
    budget -= demand;
    --left;
  }
  return demands.back();
}

}  // namespace

template <class Scalar>
ModeCg<Scalar>::ModeCg(const ExecutionSpace& space, const ColumnStencil<Scalar>& a,
                       const Survey& survey)
    : modes_(Modes::of<Scalar>(a.extents().zdim)),
      sign_(a.centres().sign()),
      gaps_(space, "stencilcg::modal::gaps", modes_, 1,
            [&](Index mode) {
              return std::abs(mode_cosine(mode, modes_.count) - survey.weakest_cosine);
            }),
      window_(a.grid(), cg_groups(a.extents(), modes_)),
      halo_(a.grid().exchange({}, window_.point_bytes())),
      multigrid_(space, a, survey, window_),
      z_(Planes<Scalar>::of(a.grid())),
      p_(z_),
      step_("stencilcg::modal::step", modes_, window_.capacity()),
      rho_("stencilcg::modal::rho", modes_, window_.capacity()),
      squares_("stencilcg::modal::squares", modes_, window_.capacity()) {
  const Index size = z_.size(window_.capacity());
  storage_ = allocate_zeros<decltype(storage_)>(space, "stencilcg::modal::directions", 2 * size);
  z_.data = storage_.data();
  p_.data = storage_.data() + size;
}

template <class Scalar>
double ModeCg<Scalar>::bytes(const Extents& extents) {
  const Index groups = cg_groups(extents, Modes::of<Scalar>(extents.zdim));
  const double window =
      static_cast<double>(Planes<Scalar>::of(extents).size(groups)) * sizeof(Scalar);
  return 2 * window + Multigrid<Scalar>::bytes(extents, window);
}

template <class Scalar>
void ModeCg<Scalar>::iterate(const ExecutionSpace& space, const FineEquations<Scalar>& equations,
                             Index first_group, bool first_iteration, double goal) {
  const Lattice plane = Lattice::all(z_.part());
  const Workspace<Scalar> work{equations,         z_,   p_,    step_.values(), rho_.values(),
                               squares_.values(), goal, sign_, first_iteration};
  multigrid_.apply(space, window_, {equations.a, z_, equations.f},
                   gaps_.constants().from(first_group));
  window_.sum(space, "stencilcg::modal::rho", plane, FindRho<Scalar>{work});
  window_.for_each(space, "stencilcg::modal::redirect", plane, Redirect<Scalar>{work});
  window_.share(space, halo_, p_);
  window_.sum(space, "stencilcg::modal::alpha", plane, FindAlpha<Scalar>{work});
  window_.sum(space, "stencilcg::modal::advance", plane, Advance<Scalar>{work});
  squares_.download(space);
  iterations_done_ += window_.count();
}

template <class Scalar>
Status ModeCg<Scalar>::run_window(const ExecutionSpace& space,
                                  const FineEquations<Scalar>& equations, Index first,
                                  double group_goal, const Goal& goal, Histories& histories) {
  std::vector<int> groups(std::min(window_.capacity(), modes_.groups() - first));
  std::iota(groups.begin(), groups.end(), 0);
  window_.keep(0);
  // The relaxation was the first iteration.
  for (Index done = 1;; ++done) {
    std::erase_if(groups, [&](int group) { return histories[first + group].back() <= group_goal; });
    if (groups.empty()) return Status::converged;
    if (done == goal.max_iterations) return Status::max_iterations;
    if (!goal.go_on()) return Status::interrupted;
    if (std::ssize(groups) != window_.count()) window_.select(space, groups);
    iterate(space, from_group(equations, first), first, done == 1, group_goal / modes_.group_size);
    for (const int group : groups) {
      const auto squares = squares_[group];
      if (std::count(squares.begin(), squares.end(), indefinite_mode) > 0)
        return Status::indefinite;
      if (!std::isfinite(total(squares))) return Status::breakdown;
      histories[first + group].push_back(total(squares));
    }
  }
}

template <class Scalar>
typename ModeCg<Scalar>::Outcome ModeCg<Scalar>::run(const ExecutionSpace& space,
                                                     const FineEquations<Scalar>& equations,
                                                     std::span<const double> squares,
                                                     const Goal& goal) {
  Histories histories;
  std::vector<double> starts;
  for (Index group = 0; group < modes_.groups(); ++group) {
    starts.push_back(total(squares.subspan(group * modes_.group_size, modes_.group_size)));
    histories.push_back({starts.back()});
  }
  if (!std::isfinite(total(starts))) return {Status::breakdown, {}};
  // Half is kept for the rounding of the transform, since a restart would cost a whole run.
  const double group_goal = fair_share(starts, goal.residual_norm * goal.residual_norm / 2);

  Outcome outcome;
  for (Index first = 0; first < modes_.groups(); first += window_.capacity()) {
    const Status status = run_window(space, equations, first, group_goal, goal, histories);
    if (status == Status::indefinite || status == Status::breakdown) return {status, {}};
    if (status != Status::converged) outcome.status = status;
    if (status == Status::interrupted) break;
  }

  // The modes iterate side by side as far as the caller can tell.
  const auto by_length = [](const auto& a, const auto& b) { return a.size() < b.size(); };
  outcome.squares.resize(std::max_element(histories.begin(), histories.end(), by_length)->size());
  for (const auto& history : histories) {
    for (std::size_t n = 0; n < outcome.squares.size(); ++n) {
      outcome.squares[n] += history[std::min(n, history.size() - 1)];
    }
  }
  return outcome;
}

template class ModeCg<float>;
template class ModeCg<double>;

}  // namespace stencilcg::modal
