#pragma once

#include "miniapp/fields/sources.hpp"
#include "stencilcg/grid/communicator.hpp"

namespace stencilcg::miniapp {

/// Streams the values of a field as Scalars. Every InputError names the key and any file.
template <class Scalar>
class FieldReader {
 public:
  FieldReader(FieldSpec spec, const Extents& grid, Shape shape);

  /// Fills `values` from the element numbered `first`. Refuses one that is not finite as a Scalar.
  void read(Index first, std::span<Scalar> values);

  /// Refuses a field that is not zero, but all of whose values read so far on any rank underflow.
  void require_no_underflow(const Communicator& ranks = {}) const;

  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  void read_checked(Index first, std::span<double> values);

  FieldSpec spec_;
  Shape shape_;
  Source source_;
  double largest_ = 0;  ///< magnitude, of all values read
};

}  // namespace stencilcg::miniapp
