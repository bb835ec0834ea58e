#include <bit>
#include <cmath>
#include <numbers>

#include "stencilcg/grid/allocation.hpp"
#include "stencilcg/modal/paired_product.hpp"
#include "stencilcg/modal/sine_transform.hpp"

namespace stencilcg::modal {
namespace {

/// Fills the pair of matrices for each direction, the one to the modes first.
template <class Scalar>
struct FillSines {
  MatrixPair<Scalar> shape;
  Index pair_size;
  Index zdim;
  Scalar* values;

  KOKKOS_INLINE_FUNCTION void operator()(Index n) const {
    const bool to_modes = n < pair_size;
    const Index place = n % pair_size;
    const Index row = place / shape.width % shape.depth;
    const Index panel = place / shape.width / shape.depth;
    const Index column = panel % shape.panels * shape.width + place % shape.width;
    const Index k = to_modes ? row : column;
    const Index mode = 2 * (to_modes ? column : row) + panel / shape.panels;
    const auto length = static_cast<double>(zdim + 1);
    const auto turn = static_cast<double>((mode + 1) * (k + 1) % (2 * zdim + 2));
    double value = std::sqrt(2 / length) * std::sin(std::numbers::pi * turn / length);
    // Folding counts a middle cell twice.
    if (to_modes && 2 * k + 1 == zdim) value /= 2;
    values[n] = static_cast<Scalar>(mode < zdim && 2 * k < zdim ? value : 0);
  }
};

template <class Scalar>
class DenseTransform final : public SineTransform<Scalar> {
 public:
  DenseTransform(const ExecutionSpace& space, const Extents& extents)
      : modes_(Modes::of<Scalar>(extents.zdim)),
        to_modes_(MatrixPair<Scalar>::of(static_cast<int>(extents.zdim + 1) / 2,
                                         std::min(modes_.group_size, max_lanes<Scalar>))),
        from_modes_(to_modes_),
        sines_(allocate<decltype(sines_)>("stencilcg::modal::sines", 2 * to_modes_.size())) {
    to_modes_.data = sines_.data();
    from_modes_.data = sines_.data() + to_modes_.size();
    Kokkos::parallel_for(
        "stencilcg::modal::sines", Kokkos::RangePolicy<ExecutionSpace>(space, 0, sines_.size()),
        FillSines<Scalar>{to_modes_, to_modes_.size(), extents.zdim, sines_.data()});
  }

  void to_modes(const ExecutionSpace& space, const Field<Scalar>& field,
                const Planes<Scalar>& modes) const override {
    multiply(space, "stencilcg::modal::to_modes",
             ToModes<Scalar>{columns(field, modes), field.data()}, to_modes_);
  }

  void add_from_modes(const ExecutionSpace& space, const Planes<Scalar>& modes, double weight,
                      Field<Scalar>& field) const override {
    multiply(space, "stencilcg::modal::from_modes",
             FromModes<Scalar>{columns(field, modes), field.data(), weight}, from_modes_);
  }

 private:
  [[nodiscard]] FoldedColumns<Scalar> columns(const Field<Scalar>& field,
                                              const Planes<Scalar>& planes) const {
    return {field.layout(), planes, static_cast<int>(modes_.groups()),
            std::countr_zero(static_cast<unsigned>(modes_.group_size))};
  }

  template <class Direction>
  void multiply(const ExecutionSpace& space, const char* label, const Direction& direction,
                const MatrixPair<Scalar>& matrices) const {
    modes_.with_lanes<Scalar>([&](auto lanes) {
      paired_product<decltype(lanes)::value>(space, label, direction, matrices);
    });
  }

  Modes modes_;
  MatrixPair<Scalar> to_modes_;
  MatrixPair<Scalar> from_modes_;
  Kokkos::View<Scalar*, MemorySpace> sines_;
};

}  // namespace

template <class Scalar>
std::unique_ptr<SineTransform<Scalar>> dense_transform(const ExecutionSpace& space,
                                                       const Extents& extents) {
  return std::make_unique<DenseTransform<Scalar>>(space, extents);
}

double dense_transform_bytes(const Extents& extents) {
  const auto pair =
      MatrixPair<double>::of(static_cast<int>(extents.zdim + 1) / 2, max_lanes<double>);
  return 2 * static_cast<double>(pair.size()) * sizeof(double);
}

template std::unique_ptr<SineTransform<float>> dense_transform(const ExecutionSpace&,
                                                               const Extents&);
template std::unique_ptr<SineTransform<double>> dense_transform(const ExecutionSpace&,
                                                                const Extents&);

}  // namespace stencilcg::modal
