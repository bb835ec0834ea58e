#include "stencilcg/preconditioners/jacobi.hpp"

#include "stencilcg/grid/sweep.hpp"

namespace stencilcg {
namespace {

template <class Scalar>
struct DivideByCentre : StencilKernel<Scalar, Scalar, 0> {
  Scalar scale;
  const Scalar* x;
  Scalar* y;

  template <class Site, class Column, class Sums>
  STENCILCG_INLINE void operator()(const Site& site, const Column& column, Sums& /*sums*/) const {
    site.store(y, (scale * column.inverse_centre) * site.load(x));
  }
};

}  // namespace

template <class Scalar>
void Jacobi<Scalar>::apply(const ExecutionSpace& space, const Field<Scalar>& x,
                           Field<Scalar>& y) const {
  require_same(a_.grid(), x.grid(), "x");
  require_same(a_.grid(), y.grid(), "y");
  sweep(space, "stencilcg::jacobi", x,
        DivideByCentre<Scalar>{{a_}, static_cast<Scalar>(scale_), x.data(), y.data()});
}

template class Jacobi<float>;
template class Jacobi<double>;

}  // namespace stencilcg
