#pragma once

// A body given by its materials: capacity du/dt - div(conductivity grad u) + reaction u = source.

#include <array>
#include <concepts>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "stencilcg/field.hpp"
#include "stencilcg/result.hpp"

namespace stencilcg {

enum class ElementType : std::uint8_t { f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean };

template <class T>
constexpr ElementType element_type_of() {
  using enum ElementType;
  if constexpr (std::same_as<T, bool>) {
    return boolean;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr int size = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return std::is_signed_v<T> ? std::array{i8, i16, i32, i64}[size]
                               : std::array{u8, u16, u32, u64}[size];
  } else {
    static_assert(std::same_as<T, float> || std::same_as<T, double>);
    return std::same_as<T, float> ? f32 : f64;
  }
}

/// An array of two or three dimensions in the back end's memory, whose type is known at run time.
struct StridedArray {
  const void* data = nullptr;
  ElementType type = ElementType::f64;
  int rank = 3;
  std::array<Index, 3> extents{1, 1, 1};
  std::array<Index, 3> strides{};       ///< in elements; they may be zero or negative
  std::shared_ptr<const void> owner{};  ///< keeps the memory alive
};

/// A value for each cell of this rank's part of a grid, or of a face. It keeps its View alive, and
/// copies nothing.
class CellValues {
 public:
  using Table = std::map<Index, double>;

  // NOLINTBEGIN(google-explicit-constructor): numbers and Views should serve as they are

  /// The same number everywhere.
  CellValues(double number = 0) : number_(number) {}

  /// A (height, width, zdim) View of floats, doubles, integers or bools, in any layout; or a
  /// (height, width) View that holds for every k. On a face, a View over the face's two axes.
  template <class Data, class... Properties>
  CellValues(const Kokkos::View<Data, Properties...>& view) : array_(array_of(view)) {}

  // NOLINTEND(google-explicit-constructor)

  explicit CellValues(StridedArray array) : array_(std::move(array)) {}

  /// The entry of `table` for each cell's label. `labels` hold whole numbers, of any type.
  CellValues(const CellValues& labels, Table table)
      : number_(labels.number_), array_(labels.array_), table_(std::move(table)) {}

  /// The value or label of all cells, if there is no array.
  [[nodiscard]] double number() const { return number_; }
  [[nodiscard]] const std::optional<StridedArray>& array() const { return array_; }
  [[nodiscard]] const std::optional<Table>& table() const { return table_; }

 private:
  template <class View>
  static StridedArray array_of(const View& view) {
    constexpr int rank = View::traits::dimension::rank;
    static_assert(rank == 2 || rank == 3, "the View must have two or three dimensions");
    static_assert(
        Kokkos::SpaceAccessibility<ExecutionSpace, typename View::memory_space>::accessible,
        "the View must be in the back end's memory");
    StridedArray array{view.data(), element_type_of<typename View::non_const_value_type>(), rank};
    for (int axis = 0; axis < rank; ++axis) {
      array.extents.at(axis) = static_cast<Index>(view.extent(axis));
      array.strides.at(axis) = static_cast<Index>(view.stride(axis));
    }
    array.owner = std::make_shared<View>(view);
    return array;
  }

  double number_ = 0;
  std::optional<StridedArray> array_;
  std::optional<Table> table_;
};

/// Copies values into a field, and waits. Throws InputError on all ranks, with `key` for their
/// name, for the wrong shape or a value that is not finite as a Scalar.
template <class Scalar>
void assign(const ExecutionSpace& space, const std::string& key, const CellValues& values,
            Field<Scalar>& field);

/// The widths of the cells along an axis: one number, or one for each cell of the whole grid.
struct Widths {
  // NOLINTBEGIN(google-explicit-constructor): as for CellValues
  Widths(double width = 1) : values{width} {}
  Widths(std::vector<double> list) : values(std::move(list)), is_list(true) {}
  Widths(std::initializer_list<double> list) : values(list), is_list(true) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] double operator[](Index cell) const { return values[is_list ? cell : 0]; }

  std::vector<double> values;
  bool is_list = false;
};

/// One thing for all three axes, or one each for i, j and k.
template <class T>
class PerAxis {
 public:
  template <std::convertible_to<T> Each>
  // NOLINTNEXTLINE(google-explicit-constructor): as for CellValues
  PerAxis(const Each& each) : along_{T(each), T(each), T(each)}, isotropic_(true) {}
  PerAxis(T i, T j, T k) : along_{std::move(i), std::move(j), std::move(k)} {}

  [[nodiscard]] const T& operator[](int axis) const { return along_.at(axis); }
  /// Whether it was given as one thing.
  [[nodiscard]] bool isotropic() const { return isotropic_; }

 private:
  std::array<T, 3> along_;
  bool isotropic_ = false;
};

using Spacing = PerAxis<Widths>;

/// The condition on the outer edge of the cells along a face. A View covers this rank's cells
/// there: (height, zdim) on west and east, (width, zdim) on south and north, and (height, width) on
/// bottom and top. A rank that has no such cells ignores it.
struct Face {
  FaceKind kind = FaceKind::insulated;
  CellValues value{};     ///< the held value, the flux or the ambient value
  CellValues transfer{};  ///< of a film

  static Face insulated() { return {}; }
  /// The opposite face must be periodic too.
  static Face periodic() { return {FaceKind::periodic}; }
  static Face held(CellValues value) { return {FaceKind::held, std::move(value)}; }
  /// Inward, for a unit of area.
  static Face flux(CellValues flux) { return {FaceKind::flux, std::move(flux)}; }
  /// The inward flux is `transfer` times the amount by which `ambient` exceeds the surface's value.
  static Face film(CellValues transfer, CellValues ambient) {
    return {FaceKind::film, std::move(ambient), std::move(transfer)};
  }
};

using Boundary = PerFace<Face>;

/// A cell whose conductivity is zero along all axes is out: it is no part of the body, and the
/// other values may be anything there. All ranks must give the same spacing, time step and kinds of
/// face.
struct Medium {
  Spacing spacing = 1.0;
  PerAxis<CellValues> conductivity = 1.0;
  CellValues source{};        ///< for a unit of volume
  CellValues inflow{};        ///< for a cell: wells, watts
  CellValues reaction{};      ///< for a unit of volume; not negative
  CellValues capacity = 1.0;  ///< for a unit of volume; not negative; used with a time step
  CellValues fixed{};         ///< where it is not zero, a cell keeps the value that x has there
  Boundary boundary{};
  /// With one, each solve is a step of backward Euler. Without, it finds the steady state.
  std::optional<double> time_step{};
};

}  // namespace stencilcg
