#pragma once

#include <variant>

#include "stencilcg/medium/forms.hpp"

namespace stencilcg::media {

/// All of a medium but its sources, discretised by finite volumes. The cells that are out are fixed
/// cells of its operators, with no links.
template <class Scalar>
class Body {
 public:
  /// The grid must be periodic where the medium is. This overwrites `scratch`, a field on it.
  Body(const ExecutionSpace& space, const Medium& medium, Field<Scalar>& scratch);
  /// The same, in the memory that it has.
  void update(const ExecutionSpace& space, const Medium& medium, Field<Scalar>& scratch);

  static double bytes(const Extents& part, bool same_along_k, bool time_steps);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Geometry& geometry() const { return geometry_; }

  /// With the faces, and the storage of a time step.
  [[nodiscard]] const StencilOperator<Scalar>& system() const { return system_.value(); }
  /// Without either. Only a body with a time step has it.
  [[nodiscard]] const StencilOperator<Scalar>& interior() const { return interior_.value(); }

  [[nodiscard]] FaceKind kind(int face) const { return kinds_[face]; }
  [[nodiscard]] FaceLinks face(int face) const;

  [[nodiscard]] const Input& reaction() const { return reaction_; }
  [[nodiscard]] const Input& capacity() const { return capacity_; }
  [[nodiscard]] const std::optional<double>& time_step() const { return time_step_; }

  [[nodiscard]] const FixedCells& cells_out() const { return out_; }
  [[nodiscard]] CellSet out() const { return {out_.mask(), layout_}; }
  /// The cells that are fixed or out.
  [[nodiscard]] CellSet not_free() const { return {system().fixed().mask(), layout_}; }
  [[nodiscard]] bool has_fixed_cells() const { return has_fixed_cells_; }

  /// The axis whose two faces are held, if nothing else in the body takes up a flow.
  [[nodiscard]] const std::optional<int>& through_axis() const { return through_axis_; }
  /// Only known with such an axis.
  [[nodiscard]] const std::optional<OneMaterial>& one_material() const { return one_material_; }

 private:
  using Form = std::variant<LayeredCoefficients<Scalar>, CellCoefficients<Scalar>>;
  struct Materials;

  Materials take_inputs(const ExecutionSpace& space, const Medium& medium);
  void choose_form(const ExecutionSpace& space, Materials& materials);
  void link(const ExecutionSpace& space, const Materials& materials, Field<Scalar>& scratch);
  FixedCells fix(const ExecutionSpace& space, const Input& fixed, Field<Scalar>& scratch);
  template <class AnyForm>
  void ground(const ExecutionSpace& space, const FixedCells& fixed, AnyForm& form);
  void find_through_axis(const ExecutionSpace& space, const Conductivity& conductivity);

  Grid grid_;
  Layout layout_;
  Geometry geometry_;
  Input reaction_;
  Input capacity_;
  std::optional<double> time_step_;
  PerFace<FaceKind> kinds_;
  PerFace<Kokkos::View<double*, MemorySpace>> conductances_;
  std::optional<Form> form_;
  FixedCells out_;
  bool has_fixed_cells_ = false;
  std::optional<StencilOperator<Scalar>> system_;
  std::optional<StencilOperator<Scalar>> interior_;
  std::optional<int> through_axis_;
  std::optional<OneMaterial> one_material_;
};

}  // namespace stencilcg::media
