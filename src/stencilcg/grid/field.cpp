#include "stencilcg/grid/field.hpp"

#include "stencilcg/grid/allocation.hpp"

namespace stencilcg {

template <class Scalar>
Field<Scalar>::Field(const ExecutionSpace& space, const std::string& label, const Extents& extents)
    : layout_(Layout::of<Scalar>(extents)),
      storage_(
          allocate<Storage>(label, extents.height + 2, extents.width + 2, layout_.column_stride)) {
  set_zero(space);
}

template <class Scalar>
typename Field<Scalar>::Cells Field<Scalar>::cells() const {
  using Range = Kokkos::pair<Index, Index>;
  const auto& [height, width, zdim] = extents();
  return Kokkos::subview(storage_, Range(1, height + 1), Range(1, width + 1), Range(0, zdim));
}

// Not deep_copy, which may use memset: threads must first touch the rows that they will sweep.
template <class Scalar>
void Field<Scalar>::set_zero(const ExecutionSpace& space) {
  Scalar* const values = data();
  Kokkos::parallel_for(
      "stencilcg::set_zero",
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>(space, 0, layout_.size()),
      KOKKOS_LAMBDA(Index n) { values[n] = 0; });
}

template class Field<float>;
template class Field<double>;

}  // namespace stencilcg
