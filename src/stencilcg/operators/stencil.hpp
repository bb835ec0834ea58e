#pragma once

#include <functional>

#include "stencilcg/grid/site.hpp"

namespace stencilcg {

/// The seven coefficients of a column.
template <class Scalar>
using Stencil = Star<Scalar>;

/// Gives the stencil of column (i, j).
using StencilSource = std::function<Stencil<double>(Index i, Index j)>;

/// The stencil formula, for one cell or one pack. Every kernel's product comes from here.
template <class Scalar, class Values>
KOKKOS_FORCEINLINE_FUNCTION Values apply_stencil(const Stencil<Scalar>& c, const Star<Values>& x) {
  return c.centre * x.centre + c.west * x.west + c.east * x.east + c.north * x.north +
         c.bottom * x.bottom + c.top * x.top + c.south * x.south;
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION Stencil<To> stencil_cast(const Stencil<From>& c) {
  return {static_cast<To>(c.west),  static_cast<To>(c.east),   static_cast<To>(c.south),
          static_cast<To>(c.north), static_cast<To>(c.bottom), static_cast<To>(c.top),
          static_cast<To>(c.centre)};
}

}  // namespace stencilcg
