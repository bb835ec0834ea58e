#pragma once

// Arrays on their way between Python and the back end.

#include <nanobind/ndarray.h>

#include <optional>
#include <vector>

#include "python/session.hpp"
#include "stencilcg/medium.hpp"

namespace stencilcg::python {

/// CellValues as Python gave them.
struct Values {
  double number = 0;
  nb::ndarray<nb::ro> array{};  ///< not valid for a number
  std::optional<CellValues::Table> table{};

  /// Only during a turn. It copies an array only if the back end cannot reach it.
  [[nodiscard]] CellValues shared() const;
  /// The same, but safe from later changes to the array.
  [[nodiscard]] CellValues copied() const;
};

/// Throws a TypeError unless the array has a type and a place that can be read.
void require_readable(const nb::ndarray<nb::ro>& array);

/// Where the back end's memory lies and where its work is queued, in the terms of DLPack.
struct Device {
  int type;
  int id;
  std::uintptr_t stream;
};
Device backend_device();

enum class Framework : std::uint8_t { numpy, torch, jax, cupy };

/// The kind of array that the caller wants back.
struct ArrayKind {
  Framework framework = Framework::numpy;
  bool on_host = true;
};

/// Any thread may let go of this. A View's own count need not be atomic on the Serial back end.
template <class View>
std::shared_ptr<View> share(const View& view) {
  return std::make_shared<View>(view);
}

/// A row-major array for Python to own.
class Output {
 public:
  /// Only during a turn. The shape may leave out extents of 1.
  template <class View>
  Output(const std::shared_ptr<View>& view, std::vector<std::size_t> shape, const ArrayKind& kind)
      : shape_(std::move(shape)),
        type_(nb::dtype<typename View::value_type>()),
        framework_(kind.framework) {
    if (on_gpu && kind.on_host) {
      keep(share(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), *view)));
    } else {
      keep(view);
      device_ = backend_device();
    }
  }

  /// Needs the GIL.
  [[nodiscard]] nb::object to_python() const;

 private:
  template <class View>
  void keep(const std::shared_ptr<View>& view) {
    data_ = view->data();
    // The second of a pair goes first.
    owner_ = std::make_shared<std::pair<Lease, std::shared_ptr<View>>>(Turn::lease(), view);
  }

  template <class Library>
  [[nodiscard]] nb::object as() const;

  void* data_ = nullptr;
  std::shared_ptr<const void> owner_;
  std::vector<std::size_t> shape_;
  nb::dlpack::dtype type_;
  Framework framework_;
  Device device_{nb::device::cpu::value, 0, 0};
};

}  // namespace stencilcg::python
