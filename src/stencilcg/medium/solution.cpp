#include "stencilcg/medium/solution.hpp"

#include "stencilcg/grid/findings.hpp"

namespace stencilcg::media {

template <class Scalar>
void require_finite(const ExecutionSpace& space, const std::string& key, const Field<Scalar>& x) {
  const Scalar* const values = x.data();
  const Layout layout = x.layout();
  const Findings unusable = findings_in(
      space, "stencilcg::medium::check_finite", x.grid().ranks(), Box::whole(x.extents()),
      KOKKOS_LAMBDA(const Cell& cell) {
        return Findings{std::isfinite(values[layout.offset(cell)]) ? 0U : 1U};
      });
  if (unusable.bits == 0) return;
  const char* const demand = std::same_as<Scalar, float> ? "finite in f32" : finite.demand;
  Input(x.grid(), key, x.cells()).require(space, x.grid(), {finite.least, finite.greatest, demand});
}

template <class Scalar>
void store_values(const ExecutionSpace& space, const std::string& key, const CellValues& given,
                  Field<Scalar>& x) {
  Input input;
  x.grid().ranks().agree([&] { input = {x.grid(), key, given}; });
  const ValueReader values = input.reader();
  Scalar* const cells = x.data();
  const Layout layout = x.layout();
  for_each_segment(
      space, "stencilcg::medium::store", Box::whole(x.extents()),
      KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip strip(i, j, k);
        values.read(strip);
        Scalar* const out = cells + layout.offset(strip.first);
        for (int n = 0; n < strip.size(); ++n) out[n] = static_cast<Scalar>(strip[n]);
      });
  fence(space, "stencilcg::medium::store");
}

template <class Scalar>
Range prepare_guess(const ExecutionSpace& space, const Body<Scalar>& body, Field<Scalar>& x) {
  body.cells_out().clear_fixed(space, x);
  if (!body.has_fixed_cells()) return {};
  require_finite(space, "x0", x);
  const Scalar* const values = x.data();
  const Layout layout = x.layout();
  const CellSet out = body.out();
  const CellSet not_free = body.not_free();
  return range_over_cells(
      space, "stencilcg::medium::fixed_values", body.grid(), KOKKOS_LAMBDA(const Cell& cell) {
        if (!not_free(cell) || out(cell)) return Range{};
        return Range{values[layout.offset(cell)], values[layout.offset(cell)]};
      });
}

template <class Scalar>
Range extremes_of(const ExecutionSpace& space, const Body<Scalar>& body, const Field<Scalar>& x) {
  const Scalar* const values = x.data();
  return range_over_body(
      space, "stencilcg::medium::extremes", body, Box::whole(x.extents()), values,
      KOKKOS_LAMBDA(Index offset) { return values[offset]; });
}

template <class Scalar>
void blank_out(const ExecutionSpace& space, const Body<Scalar>& body,
               const CellView<Scalar>& values) {
  if (!body.cells_out().any()) return;
  const CellSet out = body.out();
  for_each_cell(
      space, "stencilcg::medium::blank", Box::whole(body.grid().local()),
      KOKKOS_LAMBDA(const Cell& at) {
        if (out(at)) values(at.i, at.j, at.k) = static_cast<Scalar>(not_a_number);
      });
}

template void require_finite(const ExecutionSpace&, const std::string&, const Field<float>&);
template void require_finite(const ExecutionSpace&, const std::string&, const Field<double>&);
template void store_values(const ExecutionSpace&, const std::string&, const CellValues&,
                           Field<float>&);
template void store_values(const ExecutionSpace&, const std::string&, const CellValues&,
                           Field<double>&);
template Range prepare_guess(const ExecutionSpace&, const Body<float>&, Field<float>&);
template Range prepare_guess(const ExecutionSpace&, const Body<double>&, Field<double>&);
template Range extremes_of(const ExecutionSpace&, const Body<float>&, const Field<float>&);
template Range extremes_of(const ExecutionSpace&, const Body<double>&, const Field<double>&);
template void blank_out(const ExecutionSpace&, const Body<float>&, const CellView<float>&);
template void blank_out(const ExecutionSpace&, const Body<double>&, const CellView<double>&);

}  // namespace stencilcg::media

namespace stencilcg {

template <class Scalar>
void assign(const ExecutionSpace& space, const std::string& key, const CellValues& values,
            Field<Scalar>& field) {
  media::store_values(space, key, values, field);
  media::require_finite(space, key, field);
}

template void assign(const ExecutionSpace&, const std::string&, const CellValues&, Field<float>&);
template void assign(const ExecutionSpace&, const std::string&, const CellValues&, Field<double>&);

}  // namespace stencilcg
