#pragma once

#include <vector>

#include "stencilcg/medium/geometry.hpp"
#include "stencilcg/medium/input.hpp"

namespace stencilcg::media {

/// One over the conductivity along an axis, in a field with its ghosts filled. It is infinite where
/// nothing conducts.
template <class Scalar>
struct Resistivity {
  const Scalar* values;
  Layout layout;
  CellWidths::Table widths;

  STENCILCG_INLINE double operator()(const Cell& cell) const { return values[layout.offset(cell)]; }

  /// From a cell's centre to one of its sides, for a unit of area.
  [[nodiscard]] STENCILCG_INLINE double half_resistance(int axis, const Cell& cell) const {
    return 0.5 * width_of(widths, axis, cell) * (*this)(cell);
  }

  /// Between the centres of neighbours, through this area: the harmonic mean.
  [[nodiscard]] STENCILCG_INLINE double link(int axis, const Cell& lower, const Cell& upper,
                                             double area) const {
    return area / (half_resistance(axis, lower) + half_resistance(axis, upper));
  }

  /// 1 if a link between conducting cells is too weak for a Scalar to hold, and otherwise 0.
  [[nodiscard]] STENCILCG_INLINE unsigned underflows(double link, const Cell& lower,
                                                     const Cell& upper) const {
    constexpr double least = std::numeric_limits<Scalar>::min();
    return static_cast<unsigned>(link < least) &
           static_cast<unsigned>((*this)(lower) + (*this)(upper) < HUGE_VAL);
  }
};

/// A body of one material, with holes.
struct OneMaterial {
  std::array<double, 3> conductivity;
  double volume;
};

/// A medium's conductivity along each axis. All ranks call each method but the constructor
/// together.
class Conductivity {
 public:
  /// Throws as Input does.
  Conductivity(const Grid& grid, const PerAxis<CellValues>& given);

  [[nodiscard]] bool isotropic() const { return inputs_.size() == 1; }
  [[nodiscard]] const std::vector<Input>& inputs() const { return inputs_; }

  /// Stores the resistivity in the `cells` of a field, and fills its ghosts. Returns whether any
  /// cell conducts nothing. Throws InputError for a value that is negative or out of range.
  template <class Scalar>
  bool invert(const ExecutionSpace& space, int axis, const Box& cells,
              Field<Scalar>& resistivity) const;

  /// The cells that conduct along no axis. Throws InputError if that is all. Overwrites `scratch`.
  template <class Scalar>
  FixedCells cells_out(const ExecutionSpace& space, Field<Scalar>& scratch) const;

  /// If all cells that are not `out` are alike.
  [[nodiscard]] std::optional<OneMaterial> one_material(const ExecutionSpace& space,
                                                        const Grid& grid, const Geometry& geometry,
                                                        const CellSet& out) const;

 private:
  [[nodiscard]] const Input& along(int axis) const { return inputs_.at(isotropic() ? 0 : axis); }

  std::vector<Input> inputs_;
};

/// For a MediumOutline. All ranks call it together.
double conducting_share(const ExecutionSpace& space, const Grid& grid, const Medium& medium);

}  // namespace stencilcg::media
