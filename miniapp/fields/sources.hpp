#pragma once

#include <functional>
#include <span>

#include "miniapp/deck/deck.hpp"
#include "stencilcg/io/npy_header.hpp"

namespace stencilcg::miniapp {

/// Fills `values` with the elements of an array numbered from `first` in row-major order.
using Source = std::function<void(Index first, std::span<double> values)>;

/// The array of this `shape`, with two axes or three, that `spec` describes on `grid`.
/// Throws InputError for a bad formula or file.
Source open_source(const FieldSpec& spec, const Extents& grid, const Shape& shape);

/// For a file in Fortran order, its elements numbered in column-major order; otherwise empty.
Source open_column_major_source(const FieldSpec& spec);

}  // namespace stencilcg::miniapp
