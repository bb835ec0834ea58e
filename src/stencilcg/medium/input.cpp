#include "stencilcg/medium/input.hpp"

#include <charconv>
#include <cmath>

#include "stencilcg/grid/extremes.hpp"
#include "stencilcg/grid/findings.hpp"
#include "stencilcg/medium/geometry.hpp"
#include "stencilcg/runtime/allocation.hpp"

namespace stencilcg::media {
namespace {

std::string shape_text(std::span<const Index> extents) {
  std::string text;
  for (const Index extent : extents) {
    text.append(text.empty() ? "(" : ", ").append(std::to_string(extent));
  }
  return text + ")";
}

/// The numbers in the whole grid of the cells that break the rule.
Range breaches(const ExecutionSpace& space, const Grid& grid, const Box& cells,
               const ValueReader& reader, const Rule& rule, const CellSet& exempt) {
  const Extents whole = grid.whole();
  const Patch part = grid.part();
  return reduce_segments<Range>(
      space, "stencilcg::medium::check", cells, KOKKOS_LAMBDA(Index i, Index j, Interval k) {
        Strip strip(i, j, k);
        reader.read(strip);
        for (int n = 0; n < strip.size(); ++n) {
          if (rule.allows(strip[n]) || exempt(strip.cell(n))) continue;
          const auto number = static_cast<double>(
              ((part.i.begin + i) * whole.width + part.j.begin + j) * whole.zdim + k.begin + n);
          return Range{number, number};
        }
        return Range{};
      });
}

double value_in(const ExecutionSpace& space, const Box& one_cell, const ValueReader& reader) {
  return reduce_cells<Totals<1>>(
      space, "stencilcg::medium::value", one_cell,
      KOKKOS_LAMBDA(const Cell& cell) { return Totals<1>{{reader(cell)}}; })[0];
}

bool differs_from_lowest_layer(const ExecutionSpace& space, const Box& cells,
                               const ValueReader& reader) {
  const auto differs = KOKKOS_LAMBDA(Index i, Index j, Interval k) {
    Strip strip(i, j, k);
    reader.read(strip);
    const double lowest = reader({i, j, 0});
    Findings found;
    for (int n = 0; n < strip.size(); ++n) found.bits |= strip[n] != lowest ? 1 : 0;
    return found;
  };
  return reduce_segments<Findings>(space, "stencilcg::medium::layers", cells, differs).bits != 0;
}

}  // namespace

std::string to_text(double value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

Input::Input(const Grid& grid, std::string key, CellValues values, std::optional<int> face)
    : key_(std::move(key)),
      values_(std::move(values)),
      cells_(face ? face_cells(grid, *face) : Box::whole(grid.local())),
      reader_{.number = values_.number()} {
  if (const auto& table = values_.table()) take_table(*table);
  const auto& array = values_.array();
  if (array && cells_.cells() > 0) take_array(*array, grid.local(), face);
}

void Input::take_array(const StridedArray& array, const Extents& part, std::optional<int> face) {
  const int left_out = face ? axis_of(*face) : array.rank == 2 ? 2 : -1;
  std::vector<Index> expected;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == left_out) continue;
    reader_.strides[axis] = array.strides.at(expected.size());
    expected.push_back(extent_along(axis, part));
  }
  const auto given = std::span(array.extents).first(std::clamp(array.rank, 1, 3));
  if (!std::ranges::equal(given, expected)) {
    throw InputError(key_ + " has the shape " + shape_text(given) + ", but must have " +
                     shape_text(expected));
  }
  reader_.data = array.data;
  reader_.type = array.type;
}

void Input::take_table(const CellValues::Table& table) {
  if (table.empty()) throw InputError(key_ + " has an empty table of labels");
  table_ = allocate<decltype(table_)>("stencilcg::medium::table", 2 * table.size());
  const auto host = Kokkos::create_mirror_view(table_);
  for (std::size_t n = 0; const auto& [label, value] : table) {
    host(n) = static_cast<double>(label);
    host(table.size() + n++) = value;
  }
  Kokkos::deep_copy(table_, host);
  reader_.table = table_.data();
  reader_.entries = static_cast<int>(table.size());
}

std::optional<double> Input::number() const {
  return values_.array() || values_.table() ? std::nullopt : std::optional(values_.number());
}

void Input::require(const ExecutionSpace& space, const Grid& grid, const Rule& rule,
                    const CellSet& exempt) const {
  const bool settled = number() && rule.allows(values_.number());
  const Range found = settled ? Range{} : breaches(space, grid, cells_, reader_, rule, exempt);
  std::optional<std::string> own;
  if (!found.empty()) {
    own =
        complaint(space, grid, Box::whole(grid.whole()).cell(static_cast<Index>(found.min)), rule);
  }
  if (const auto first = grid.ranks().first(own, found.min)) throw InputError(*first);
}

std::string Input::complaint(const ExecutionSpace& space, const Grid& grid, const Cell& cell,
                             const Rule& rule) const {
  std::string place = number() ? "" : " in cell " + to_string(cell);
  if (const auto& table = values_.table()) {
    ValueReader labels = reader_;
    labels.table = nullptr;
    const double label = value_in(space, own_cell(grid, cell), labels);
    const auto has_label = [&](const auto& entry) { return entry.first == label; };
    if (std::ranges::none_of(*table, has_label)) {
      return key_ + " has no value for label " + to_text(label) + ", which is" + place;
    }
    place = " for label " + to_text(label);
  }
  return key_ + " is " + to_text(value_in(space, own_cell(grid, cell), reader_)) + place +
         ", but must be " + rule.demand;
}

bool Input::varies_along_k(const ExecutionSpace& space) const {
  if (reader_.strides[2] == 0) return false;
  // Most values that vary do so in the middle row, which saves a pass.
  return differs_from_lowest_layer(space, middle_row(cells_), reader_) ||
         differs_from_lowest_layer(space, cells_, reader_);
}

}  // namespace stencilcg::media
