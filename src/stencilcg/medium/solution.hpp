#pragma once

// A medium's solution on its way in and out.

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/medium/body.hpp"

namespace stencilcg::media {

/// Throws InputError, with `key` for the field's name, for a value that is not finite.
template <class Scalar>
void require_finite(const ExecutionSpace& space, const std::string& key, const Field<Scalar>& x);

/// As assign(), but any value will do.
template <class Scalar>
void store_values(const ExecutionSpace& space, const std::string& key, const CellValues& given,
                  Field<Scalar>& x);

/// Sets the cells that are out to zero, and returns the range of the fixed ones. Throws InputError
/// if one of those is not finite.
template <class Scalar>
Range prepare_guess(const ExecutionSpace& space, const Body<Scalar>& body, Field<Scalar>& x);

/// That of `value(offset)` over the `cells` that are not out. It may store to `field`.
template <class Scalar, class Value>
Range range_over_body(const ExecutionSpace& space, const char* label, const Body<Scalar>& body,
                      const Box& cells, const Scalar* field, const Value& value) {
  const CellSet out = body.out();
  const auto of_segment = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    OrderedRange range;
    const Index bottom = out.layout.offset(i, j, 0);
    if (out.mask.words == nullptr) {
      STENCILCG_INDEPENDENT
      for (Index n = k.begin; n < k.end; ++n) range.add(value(bottom + n));
    } else {
      out.mask.for_each_free(bottom, k, [&](Index n) {
        prefetch_ahead(field + bottom + n, out.layout);
        range.add(value(bottom + n));
      });
    }
    return range.values();
  };
  return over_ranks(body.grid().ranks(), reduce_segments<Range>(space, label, cells, of_segment));
}

/// Over the cells that are not out.
template <class Scalar>
Range extremes_of(const ExecutionSpace& space, const Body<Scalar>& body, const Field<Scalar>& x);

/// Sets the cells that are out to NaN.
template <class Scalar>
void blank_out(const ExecutionSpace& space, const Body<Scalar>& body,
               const CellView<Scalar>& values);

}  // namespace stencilcg::media
