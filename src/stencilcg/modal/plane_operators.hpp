#pragma once

// The 2-D operator of each mode, on the grid's own plane and on the multigrid's coarser ones.

#include "stencilcg/modal/planes.hpp"
#include "stencilcg/operators/column_stencil.hpp"

namespace stencilcg::modal {

/// The weakest mode's couplings to the 3 x 3 points around one, and what a unit of gap (see Survey)
/// adds to the middle one. Couplings to the outside are zero.
template <class Real>
struct alignas(2 * sizeof(Real)) Box {
  Real couplings[3][3];
  Real mass;
};

/// The column stencil as a sine mode sees it.
template <class Scalar>
struct FineOperator {
  static constexpr bool five_point = true;

  PatchArray<const ColumnCoefficients<Scalar>> columns;
  ModeValues<const Scalar> cosine;

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Pack<Scalar, Lanes> diagonal(const Point& p) const {
    const Stencil<Scalar> c = stencil(p);
    return c.centre + (c.bottom + c.top) * load_pack<Lanes>(cosine.at(p));
  }

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Pack<Scalar, Lanes> product(const Point& p,
                                                             const Planes<Scalar>& u) const {
    const Scalar* const at = u.at(p);
    const auto centre = load_pack<Lanes>(at);
    const auto vertical = load_pack<Lanes>(cosine.at(p)) * centre;
    return apply_stencil(
        stencil(p), Star<Pack<Scalar, Lanes>>{
                        load_pack<Lanes>(at - u.group_size), load_pack<Lanes>(at + u.group_size),
                        load_pack<Lanes>(at + u.row_stride()),
                        load_pack<Lanes>(at - u.row_stride()), vertical, vertical, centre});
  }

  [[nodiscard]] STENCILCG_INLINE Stencil<Scalar> stencil(const Point& p) const {
    const ColumnCoefficients<Scalar> column = columns(p.i, p.j);
    return stencil_cast<Scalar>(column.stencil);
  }
};

/// A coarse level's nine-point operator. One set of boxes serves all modes.
template <class Scalar>
struct CoarseOperator {
  static constexpr bool five_point = false;

  PatchArray<Box<Scalar>> boxes;
  ModeValues<const Scalar> gap;

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Pack<Scalar, Lanes> diagonal(const Point& p) const {
    const Box<Scalar>& box = boxes(p.i, p.j);
    return box.couplings[1][1] + box.mass * load_pack<Lanes>(gap.at(p));
  }

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Pack<Scalar, Lanes> product(const Point& p,
                                                             const Planes<Scalar>& u) const {
    const Box<Scalar> box = boxes(p.i, p.j);
    const auto& c = box.couplings;
    const Scalar* const at = u.at(p);
    const auto sides = [&](int row) {
      const Scalar* const middle = at + (row - 1) * u.row_stride();
      return c[row][0] * load_pack<Lanes>(middle - u.group_size) +
             c[row][2] * load_pack<Lanes>(middle + u.group_size);
    };
    return (sides(0) + c[0][1] * load_pack<Lanes>(at - u.row_stride())) +
           (sides(2) + c[2][1] * load_pack<Lanes>(at + u.row_stride())) +
           (sides(1) + diagonal<Lanes>(p) * load_pack<Lanes>(at));
  }
};

/// The equations A u = f of some groups on one level.
template <class Operator, class Scalar>
struct Equations {
  Operator a;
  Planes<Scalar> u;
  Planes<Scalar> f;

  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Pack<Scalar, Lanes> residual(const Point& p) const {
    return load_pack<Lanes>(f.at(p)) - a.template product<Lanes>(p, u);
  }

  /// The change of u at `p` that would satisfy the equation there.
  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Pack<Scalar, Lanes> correction(const Point& p) const {
    return residual<Lanes>(p) / a.template diagonal<Lanes>(p);
  }

  /// The same, where u is zero all around.
  template <int Lanes>
  [[nodiscard]] STENCILCG_INLINE Pack<Scalar, Lanes> first_correction(const Point& p) const {
    return load_pack<Lanes>(f.at(p)) / a.template diagonal<Lanes>(p);
  }
};

template <class Scalar>
using FineEquations = Equations<FineOperator<Scalar>, Scalar>;

template <class Scalar>
using CoarseEquations = Equations<CoarseOperator<Scalar>, Scalar>;

}  // namespace stencilcg::modal
