#pragma once

#include <optional>
#include <vector>

#include "stencilcg/medium/conductivity.hpp"

namespace stencilcg::media {

/// The conductivity of each layer over that of the lowest, where it is the same in all columns.
struct LayerFactors {
  std::vector<double> sideways, upward;
};

/// Nothing, unless they give every value to a few roundings and keep its products well within the
/// range of a Scalar. All ranks call it together.
template <class Scalar>
std::optional<LayerFactors> find_layer_factors(const ExecutionSpace& space, const Grid& grid,
                                               const Conductivity& conductivity);

}  // namespace stencilcg::media
