#include "miniapp/backend/problem.hpp"

#include <cmath>

#include "miniapp/fields/field_reader.hpp"
#include "stencilcg/grid/input_error.hpp"
#include "stencilcg/grid/transfer.hpp"
#include "stencilcg/grid/vector_operations.hpp"
#include "stencilcg/operators/boundary.hpp"
#include "stencilcg/operators/diffusion.hpp"

namespace stencilcg::miniapp {
namespace {

constexpr auto slots = static_cast<Index>(stencil_size);

template <class Scalar>
ColumnStencil<Scalar> from_conductivity(const ExecutionSpace& space, const Deck& deck,
                                        const FieldSpec& spec) {
  FieldReader<double> reader(spec, deck.grid, {deck.grid.height, deck.grid.width});
  std::vector<double> conductivity(deck.grid.columns());
  reader.read(0, conductivity);
  try {
    return {space, deck.grid, diffusion(deck.grid, std::move(conductivity), deck.spacing)};
  } catch (const InputError& error) {
    reader.refuse(error.what());
  }
}

/// One reader of all seven coefficients, or one reader for each.
template <class Scalar>
std::vector<FieldReader<Scalar>> open_stencil(const Extents& grid, const StencilSpec& spec) {
  std::vector<FieldReader<Scalar>> readers;
  if (const auto* file = std::get_if<FieldSpec>(&spec)) {
    readers.emplace_back(*file, grid, Shape{grid.height, grid.width, slots});
  } else {
    for (const FieldSpec& slot : std::get<0>(spec)) {
      readers.emplace_back(slot, grid, Shape{grid.height, grid.width});
    }
  }
  return readers;
}

template <class Scalar>
ColumnStencil<Scalar> from_stencil(const ExecutionSpace& space, const Extents& grid,
                                   const StencilSpec& spec) {
  auto readers = open_stencil<Scalar>(grid, spec);
  const Index slots_per_reader = slots / std::ssize(readers);
  const Index part = grid.width * slots_per_reader;
  const Index slot_stride = readers.size() == 1 ? 1 : grid.width;
  std::vector<Scalar> row(grid.width * slots);
  // ColumnStencil asks in row-major order, so one row at a time is enough.
  const auto source = [&](Index i, Index j) {
    for (Index n = 0; j == 0 && n < std::ssize(readers); ++n) {
      readers[n].read(i * part, std::span(row).subspan(n * part, part));
    }
    const auto at = [&](Index slot) { return row[j * slots_per_reader + slot * slot_stride]; };
    return Stencil<double>{at(0), at(1), at(2), at(3), at(4), at(5), at(6)};
  };
  ColumnStencil<Scalar> a(space, grid, source);
  readers.back().require_no_underflow();  // it holds the centres
  return a;
}

template <class Scalar>
Field<Scalar> load_field(const ExecutionSpace& space, const std::string& label,
                         const FieldSpec& spec, const Extents& grid) {
  FieldReader<Scalar> reader(spec, grid, {grid.height, grid.width, grid.zdim});
  Field<Scalar> field(space, label, grid);
  const auto* constant = std::get_if<double>(&spec.source);
  if (constant != nullptr && *constant == 0) return field;
  upload(
      space, [&](Index first, std::span<Scalar> values) { reader.read(first, values); }, field);
  reader.require_no_underflow();
  return field;
}

}  // namespace

template <class Scalar>
ColumnStencil<Scalar> load_operator(const ExecutionSpace& space, const Deck& deck) {
  if (deck.conductivity) return from_conductivity<Scalar>(space, deck, *deck.conductivity);
  return from_stencil<Scalar>(space, deck.grid, deck.stencil.value());
}

template <class Scalar>
Field<Scalar> load_rhs(const ExecutionSpace& space, const Deck& deck,
                       const ColumnStencil<Scalar>& a) {
  Field<Scalar> b = load_field<Scalar>(space, "stencilcg::b", deck.rhs, deck.grid);
  const auto& [west, east, south, north, bottom, top] = deck.boundary;
  const BoundaryValues faces{west, east, south, north, bottom, top};
  move_boundary_to_rhs(space, a, faces, b);
  if (faces != BoundaryValues{} && !std::isfinite(norm(space, b))) {
    throw InputError("with the boundary values moved to it, the right-hand side overflows " +
                     std::string(name_of(deck.precision)));
  }
  return b;
}

template <class Scalar>
Field<Scalar> load_x0(const ExecutionSpace& space, const Deck& deck) {
  return load_field<Scalar>(space, "stencilcg::x", deck.x0, deck.grid);
}

template ColumnStencil<float> load_operator(const ExecutionSpace&, const Deck&);
template ColumnStencil<double> load_operator(const ExecutionSpace&, const Deck&);
template Field<float> load_rhs(const ExecutionSpace&, const Deck&, const ColumnStencil<float>&);
template Field<double> load_rhs(const ExecutionSpace&, const Deck&, const ColumnStencil<double>&);
template Field<float> load_x0(const ExecutionSpace&, const Deck&);
template Field<double> load_x0(const ExecutionSpace&, const Deck&);

}  // namespace stencilcg::miniapp
