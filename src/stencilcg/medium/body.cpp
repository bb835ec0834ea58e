#include "stencilcg/medium/body.hpp"

#include <algorithm>

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/grid/findings.hpp"
#include "stencilcg/operators/cell_rows.hpp"
#include "stencilcg/runtime/tables.hpp"

namespace stencilcg::media {
namespace {

/// A film lies in series with half a cell. With `layer_factors`, only the lowest layer of the
/// resistivity is stored.
template <class Scalar>
void store_conductances(const ExecutionSpace& space, const FaceLinks& links,
                        const Resistivity<Scalar>& resistivity, const double* layer_factors,
                        const ValueReader& transfer) {
  const int axis = axis_of(links.face);
  for_each_cell(
      space, "stencilcg::medium::face_links", links.cells, KOKKOS_LAMBDA(const Cell& cell) {
        const double own = layer_factors == nullptr
                               ? resistivity(cell)
                               : resistivity({cell.i, cell.j, 0}) / layer_factors[cell.k];
        double resistance = 0.5 * width_of(links.widths, axis, cell) * own;
        if (links.kind == FaceKind::film && own < HUGE_VAL) {
          resistance += 1 / std::fabs(transfer(cell));
        }
        links.conductance(cell) = area_of(links.widths, axis, cell) / resistance;
      });
}

/// Marks the cells that are fixed or out. Returns whether any is fixed and not out.
template <class Scalar>
bool mark_fixed(const ExecutionSpace& space, const ValueReader& fixed, const CellSet& out,
                Field<Scalar>& field) {
  Scalar* const marks = field.data();
  const auto mark = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    Strip strip(i, j, k);
    fixed.read(strip);
    out.overwrite(strip, 0);
    Findings found;
    for (int n = 0; n < strip.size(); ++n) found.bits |= strip[n] != 0 ? 1 : 0;
    out.overwrite(strip, 1);
    Scalar* const own = marks + out.layout.offset(strip.first);
    for (int n = 0; n < strip.size(); ++n) own[n] = strip[n] != 0 ? 1 : 0;
    return found;
  };
  const Box cells = Box::whole(field.extents());
  return field.grid().ranks().any(
      reduce_segments<Findings>(space, "stencilcg::medium::fixed", cells, mark).bits != 0);
}

template <class Scalar>
std::string advice_on_range() {
  return std::string(" for ") + precision_name<Scalar> + "; take other units" +
         (std::same_as<Scalar, float> ? ", or f64" : "");
}

template <class Scalar>
void require_in_range(const ExecutionSpace& space, const StencilOperator<Scalar>& a) {
  const Rule usable{std::numeric_limits<Scalar>::min(), std::numeric_limits<Scalar>::max() / 4, "",
                    true};
  const CentreRange& centres = a.coefficients().centres();
  if (usable.allows(centres.min) && usable.allows(centres.max)) return;
  const CellRows<Scalar> rows(a);
  const IsFixed fixed(a);
  const auto cell = find_cell(
      space, "stencilcg::medium::range", a.grid(), KOKKOS_LAMBDA(const Cell& at) {
        return !fixed(at) && !usable.allows(rows.stencil(at).centre);
      });
  if (!cell) return;
  throw InputError("the conductances of cell " + to_string(*cell) + " are too " +
                   (usable.allows(centres.max) ? "small" : "large") + advice_on_range<Scalar>());
}

}  // namespace

/// The inputs that a body does not keep.
template <class Scalar>
struct Body<Scalar>::Materials {
  std::optional<Conductivity> conductivity;
  Input fixed;
  PerFace<Input> transfer;
  std::optional<LayerFactors> layers{};  ///< for the layered form
};

template <class Scalar>
Body<Scalar>::Body(const ExecutionSpace& space, const Medium& medium, Field<Scalar>& scratch)
    : grid_(scratch.grid()), layout_(scratch.layout()) {
  update(space, medium, scratch);
}

template <class Scalar>
void Body<Scalar>::update(const ExecutionSpace& space, const Medium& medium,
                          Field<Scalar>& scratch) {
  const ProfilingRegion region("stencilcg::discretise");
  Materials materials = take_inputs(space, medium);
  choose_form(space, materials);
  link(space, materials, scratch);
  reaction_.require(space, grid_, not_negative, out());
  capacity_.require(space, grid_, not_negative, out());
  for (int n = 0; n < face_count; ++n) {
    if (kind(n) == FaceKind::film) materials.transfer[n].require(space, grid_, not_negative, out());
  }
  const FixedCells fixed = fix(space, materials.fixed, scratch);
  scratch.clear_ghosts(space);
  std::visit([&](auto& form) { ground(space, fixed, form); }, form_.value());
  require_in_range(space, system());
  find_through_axis(space, materials.conductivity.value());
  // The caller may free what it gave.
  fence(space, "stencilcg::discretise");
}

template <class Scalar>
auto Body<Scalar>::take_inputs(const ExecutionSpace& space, const Medium& medium) -> Materials {
  Materials materials;
  grid_.ranks().agree([&] {
    time_step_ = medium.time_step;
    if (time_step_ && !(*time_step_ > 0 && std::isnormal(*time_step_))) {
      throw InputError("the time step is " + to_text(*time_step_) +
                       ", but must be positive and finite");
    }
    geometry_ = {space, grid_, medium.spacing};
    materials.conductivity.emplace(grid_, medium.conductivity);
    materials.fixed = {grid_, "fixed", medium.fixed};
    reaction_ = {grid_, "reaction", medium.reaction};
    capacity_ = time_step_ ? Input(grid_, "capacity", medium.capacity) : Input();
    for (int n = 0; n < face_count; ++n) {
      kinds_[n] = medium.boundary[n].kind;
      if (kinds_[n] != FaceKind::film) continue;
      materials.transfer[n] = {grid_, std::string("boundary.") + face_names.at(n) + ".transfer",
                               medium.boundary[n].transfer, n};
    }
  });
  return materials;
}

/// Coefficients by cell can hold any medium, so a body that has them keeps them.
template <class Scalar>
void Body<Scalar>::choose_form(const ExecutionSpace& space, Materials& materials) {
  if (form_ && std::holds_alternative<CellCoefficients<Scalar>>(*form_)) return;
  const auto varies = [&](const Input& input) { return input.varies_along_k(space); };
  bool by_cell = !LayeredCoefficients<Scalar>::suit(grid_.whole().zdim) || varies(reaction_) ||
                 varies(capacity_);
  // These grounds do not follow the conductivity from layer to layer.
  bool own_grounds = reaction_.number() != 0 || time_step_;
  for (int n = 0; n < face_count; ++n) {
    by_cell = by_cell || varies(materials.transfer[n]);
    own_grounds = own_grounds || (kind(n) == FaceKind::film && axis_of(n) != 2);
  }
  auto& layers = materials.layers;
  if (!grid_.ranks().any(by_cell)) {
    layers = find_layer_factors<Scalar>(space, grid_, materials.conductivity.value());
  }
  const auto is_one = [](double factor) { return factor == 1; };
  if (layers && grid_.ranks().any(own_grounds) && !std::ranges::all_of(layers->sideways, is_one))
    layers.reset();
  if (!layers) {
    form_ = CellCoefficients<Scalar>::zeros(space, grid_);
  } else if (!form_) {
    form_ = LayeredCoefficients<Scalar>::allocated(grid_);
  }
}

/// Stores the links between cells and to the faces, and finds the cells that are out.
template <class Scalar>
void Body<Scalar>::link(const ExecutionSpace& space, const Materials& materials,
                        Field<Scalar>& scratch) {
  const Conductivity& conductivity = materials.conductivity.value();
  const Resistivity<Scalar> resistivity{scratch.data(), layout_, geometry_.widths().table()};
  Box cells = Box::whole(grid_.local());
  const auto& layers = materials.layers;
  Table<double> factors;
  const std::array<Index, 3> first_factor{0, 0, grid_.whole().zdim};
  if (layers) {
    cells.k.end = 1;
    std::vector<double> both = layers->sideways;
    both.insert(both.end(), layers->upward.begin(), layers->upward.end());
    factors = upload(space, both);
  }
  bool some_out = true;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == 0 || !conductivity.isotropic()) {
      some_out = conductivity.invert(space, axis, cells, scratch) && some_out;
    }
    const auto store = [&](auto& form) {
      return store_links(space, grid_, axis, resistivity, form);
    };
    bool underflow = std::visit(store, form_.value());
    if (layers && axis == 2) {
      underflow = store_profile(space, geometry_.spacing()[2], *layers,
                                std::get<LayeredCoefficients<Scalar>>(*form_)) ||
                  underflow;
    }
    if (grid_.ranks().any(underflow)) {
      throw InputError(std::string("conductivity and spacing give a conductance along ") +
                       axis_names.at(axis) + " that is too small" + advice_on_range<Scalar>());
    }
    const double* const of_layers = layers ? factors.data() + first_factor.at(axis) : nullptr;
    for (const int n : {low_face(axis), high_face(axis)}) {
      if (!conducts(kind(n))) continue;
      if (!conductances_[n].is_allocated()) {
        conductances_[n] = allocate<Kokkos::View<double*, MemorySpace>>(
            "stencilcg::medium::face_links", face_cells(grid_, n).cells());
      }
      store_conductances(space, face(n), resistivity, of_layers, materials.transfer[n].reader());
    }
  }
  out_ = some_out ? conductivity.cells_out(space, scratch) : FixedCells();
}

template <class Scalar>
FixedCells Body<Scalar>::fix(const ExecutionSpace& space, const Input& fixed,
                             Field<Scalar>& scratch) {
  has_fixed_cells_ = false;
  if (!grid_.ranks().any(fixed.number() != 0)) return out_;
  fixed.require(space, grid_, finite, out());
  has_fixed_cells_ = mark_fixed(space, fixed.reader(), out(), scratch);
  return has_fixed_cells_ ? FixedCells(space, scratch, layout_) : out_;
}

/// Stores the grounds, which completes the operators.
template <class Scalar>
template <class AnyForm>
void Body<Scalar>::ground(const ExecutionSpace& space, const FixedCells& fixed, AnyForm& form) {
  const CellWidths& widths = geometry_.widths();
  GroundDensity density{reaction_.reader(), capacity_.reader(), time_step_ ? 1 / *time_step_ : 0,
                        out()};
  store_grounds(space, widths.table(), density, form);
  for (int n = 0; n < face_count; ++n) {
    if (conducts(kind(n))) add_to_grounds(space, face(n), form);
  }
  system_ = operator_of<Scalar>(space, grid_, form, fixed, widths);
  if (!time_step_) return interior_.reset();

  AnyForm inner = with_own_grounds(
      space, form, interior_ ? std::get_if<AnyForm>(&interior_->coefficients().form()) : nullptr);
  density.steps_per_time = 0;
  store_grounds(space, widths.table(), density, inner);
  interior_.emplace(grid_, Coefficients<Scalar>(inner, system().coefficients().centres()), fixed);
}

template <class Scalar>
void Body<Scalar>::find_through_axis(const ExecutionSpace& space,
                                     const Conductivity& conductivity) {
  through_axis_.reset();
  one_material_.reset();
  int conducting_faces = 0;
  for (int n = 0; n < face_count; ++n) conducting_faces += conducts(kind(n)) ? 1 : 0;
  if (conducting_faces != 2 || time_step_ || has_fixed_cells_) return;
  for (int axis = 0; axis < 3; ++axis) {
    if (kind(low_face(axis)) == FaceKind::held && kind(high_face(axis)) == FaceKind::held) {
      through_axis_ = axis;
      one_material_ = conductivity.one_material(space, grid_, geometry_, out());
    }
  }
}

template <class Scalar>
FaceLinks Body<Scalar>::face(int face) const {
  return {face, kind(face), face_cells(grid_, face), conductances_[face].data(),
          geometry_.widths().table()};
}

template <class Scalar>
double Body<Scalar>::bytes(const Extents& part, bool same_along_k, bool time_steps) {
  const auto [height, width, zdim] = part;
  const double field = Field<Scalar>::bytes(part);
  const auto columns = static_cast<double>(height * column_pitch(width));
  const double coefficients = same_along_k && LayeredCoefficients<Scalar>::suit(zdim)
                                  ? (time_steps ? 2 : 1) * columns * sizeof(LayeredColumn<Scalar>)
                                  : (time_steps ? 5 : 4) * field;
  const auto faces = static_cast<double>(2 * (part.columns() + (height + width) * zdim));
  const double masks = 2 * field / (8 * sizeof(Scalar));
  return coefficients + faces * sizeof(double) + masks;
}

template class Body<float>;
template class Body<double>;

}  // namespace stencilcg::media
