#include "stencilcg/grid/noise.hpp"

#include "stencilcg/grid/transfer.hpp"

namespace stencilcg {

template <class Scalar>
Field<Scalar> noise_field(const ExecutionSpace& space, const Grid& grid, int seed, double mean,
                          double amplitude) {
  Field<Scalar> field(space, "stencilcg::noise", grid);
  const auto source = [&](Index first, std::span<Scalar> values) {
    Index n = seed * max_cells + first;
    for (Scalar& value : values) value = static_cast<Scalar>(mean + amplitude * noise(n++));
  };
  upload(space, source, field);
  return field;
}

template Field<float> noise_field(const ExecutionSpace&, const Grid&, int, double, double);
template Field<double> noise_field(const ExecutionSpace&, const Grid&, int, double, double);

}  // namespace stencilcg
