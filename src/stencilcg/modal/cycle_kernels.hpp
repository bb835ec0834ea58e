#pragma once

// The steps of a V-cycle, each at one point. `Fine` is the Equations of the step's level.

#include "stencilcg/modal/hierarchy.hpp"
#include "stencilcg/modal/window.hpp"

namespace stencilcg::modal {

/// Gauss-Seidel takes the points in colours that do not couple within themselves: two for five
/// points, four for nine. The first colour holds the points that stay on a coarser level.
template <class Fine>
struct Colours {
  static constexpr bool five_point = decltype(Fine::a)::five_point;
  static constexpr int count = five_point ? 2 : 4;

  STENCILCG_INLINE static Lattice lattice(const Fine& level, int colour) {
    if (five_point) return Lattice::checkerboard(level.u.part(), colour);
    return Lattice::every_other(level.u.part(), 1 - colour % 2, colour == 0 || colour == 3 ? 1 : 0);
  }
  static int of(Index i, Index j) {
    return static_cast<int>(five_point ? (i + j) % 2 : (i + j) % 2 * 2 + 1 - i % 2);
  }
  STENCILCG_INLINE static bool is_first(int i, int j) {
    return five_point ? (i + j) % 2 == 0 : i % 2 == 1 && j % 2 == 1;
  }

  /// The last colour has no residual after smoothing, and needs no interpolation before it.
  STENCILCG_INLINE static bool is_last(int i, int j) {
    return five_point ? (i + j) % 2 == 1 : i % 2 == 0 && j % 2 == 1;
  }

  /// A lattice with all points that are not of the last colour.
  STENCILCG_INLINE static Lattice before_last(const Fine& level) {
    return five_point ? lattice(level, 0) : Lattice::all(level.u.part());
  }
};

/// Smooths the first colour from u = 0, and clears the others.
template <class Fine>
struct StartSmoothing {
  Fine level;

  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& p) const {
    decltype(level.template residual<Lanes>(p)) u{};
    if (Colours<Fine>::is_first(p.i, p.j)) u = level.template first_correction<Lanes>(p);
    store_pack(level.u.at(p), u);
  }
};

template <class Fine>
struct Smooth {
  Fine level;

  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& p) const {
    auto* const u = level.u.at(p);
    store_pack(u, load_pack<Lanes>(u) + level.template correction<Lanes>(p));
  }
};

/// Two neighbouring levels, and room for the finer one's residual.
template <class Fine, class Scalar>
struct LevelPair {
  Fine fine;
  Planes<Scalar> residual;
  Interpolation<Scalar> interpolation;
  CoarseEquations<Scalar> coarse;
};

template <class Fine, class Scalar>
struct FindResidual : LevelPair<Fine, Scalar> {
  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& p) const {
    if (Colours<Fine>::is_last(p.i, p.j)) return;
    store_pack(this->residual.at(p), this->fine.template residual<Lanes>(p));
  }
};

/// coarse f = P^T residual, at a coarse point, and the start of that level's smoothing.
template <class Fine, class Scalar>
struct Restrict : LevelPair<Fine, Scalar> {
  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& p) const {
    Pack<Scalar, Lanes> sum{};
    this->interpolation.for_each_child(p.i, p.j, [&](int i, int j, Scalar weight) {
      if (Colours<Fine>::is_last(i, j)) return;
      sum = sum + weight * load_pack<Lanes>(this->residual.at({p.group, p.lane, i, j}));
    });
    store_pack(this->coarse.f.at(p), sum);
    StartSmoothing<CoarseEquations<Scalar>>{this->coarse}.template visit<Lanes>(p);
  }
};

/// fine u += P coarse u
template <class Fine, class Scalar>
struct Interpolate : LevelPair<Fine, Scalar> {
  template <int Lanes>
  STENCILCG_INLINE void visit(const Point& p) const {
    if (Colours<Fine>::is_last(p.i, p.j)) return;
    const Axis& along_i = this->interpolation.along_i;
    const Axis& along_j = this->interpolation.along_j;
    const Weights<Scalar> w = this->interpolation.at(p.i, p.j);
    const Planes<Scalar>& e = this->coarse.u;
    const Scalar* const north = e.at({p.group, p.lane, along_i.parent(p.i), along_j.parent(p.j)});
    const Scalar* const south = north + e.row_stride();
    Scalar* const u = this->fine.u.at(p);
    store_pack(u, load_pack<Lanes>(u) + w.of[0][0] * load_pack<Lanes>(north) +
                      w.of[0][1] * load_pack<Lanes>(north + e.group_size) +
                      w.of[1][0] * load_pack<Lanes>(south) +
                      w.of[1][1] * load_pack<Lanes>(south + e.group_size));
  }
};

}  // namespace stencilcg::modal
