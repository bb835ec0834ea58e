#include "stencilcg/modal/sine_matrices.hpp"

#include <cmath>
#include <numbers>

#include "stencilcg/grid/allocation.hpp"

namespace stencilcg::modal {
namespace {

template <class Scalar>
struct FillSines {
  MatrixPair<Scalar> shape;
  Index length;
  bool folded_input;
  Scalar* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index n) const {
    const Index row = n / shape.width % shape.depth;
    const Index panel = n / shape.width / shape.depth;
    const Index column = panel % shape.panels * shape.width + n % shape.width;
    const Index cell = folded_input ? row : column;
    const Index mode = 2 * (folded_input ? column : row) + panel / shape.panels;
    const auto period = static_cast<double>(length + 1);
    const auto turn = static_cast<double>((mode + 1) * (cell + 1) % (2 * length + 2));
    double value = std::sqrt(2 / period) * std::sin(std::numbers::pi * turn / period);
    // Folding counts a middle cell twice.
    if (folded_input && 2 * cell + 1 == length) value /= 2;
    values[n] = static_cast<Scalar>(mode < length && 2 * cell < length ? value : 0);
  }
};

}  // namespace

template <class Scalar>
SineMatrices<Scalar>::SineMatrices(const ExecutionSpace& space, Index length,
                                   const MatrixPair<Scalar>& shape, Folded folded)
    : values_(allocate<decltype(values_)>("stencilcg::modal::sines", shape.size())), pair_(shape) {
  pair_.data = values_.data();
  Kokkos::parallel_for("stencilcg::modal::sines", RangePolicy(space, 0, shape.size()),
                       FillSines<Scalar>{shape, length, folded == Folded::input, values_.data()});
}

template class SineMatrices<float>;
template class SineMatrices<double>;

}  // namespace stencilcg::modal
