#include "miniapp/fields/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "miniapp/fields/formula.hpp"
#include "stencilcg/grid/input_error.hpp"
#include "stencilcg/io/npy_reader.hpp"

namespace stencilcg::miniapp {
namespace {

using Cell = Formula::Cell;

/// Splits a run of cells at the ends of columns, and calls `fill(first_cell, part)` for each part.
void for_each_column(const Cell& sizes, Index first, std::span<double> values, const auto& fill) {
  Cell cell{first / sizes[2] / sizes[1], first / sizes[2] % sizes[1], first % sizes[2]};
  while (!values.empty()) {
    const Index count = std::min<Index>(sizes[2] - cell[2], std::ssize(values));
    fill(cell, values.first(count));
    values = values.subspan(count);
    cell = cell[1] + 1 < sizes[1] ? Cell{cell[0], cell[1] + 1, 0} : Cell{cell[0] + 1, 0, 0};
  }
}

Source evaluate_everywhere(const std::shared_ptr<Formula>& formula, const Cell& sizes) {
  return [formula, sizes](Index first, std::span<double> values) {
    for_each_column(sizes, first, values, [&](Cell cell, std::span<double> part) {
      for (double& value : part) {
        value = (*formula)(cell);
        ++cell[2];
      }
    });
  };
}

/// Stretches `table`, which has the size 1 along some axes, to `sizes`.
Source broadcast(std::vector<double> table, const Cell& table_sizes, const Cell& sizes) {
  return [table = std::move(table), table_sizes, sizes](Index first, std::span<double> values) {
    for_each_column(sizes, first, values, [&](const Cell& cell, std::span<double> part) {
      Index number = 0;
      for (std::size_t axis = 0; axis < cell.size(); ++axis) {
        number = number * table_sizes[axis] + (table_sizes[axis] > 1 ? cell[axis] : 0);
      }
      if (table_sizes[2] > 1) {
        std::copy_n(&table[number], part.size(), part.begin());
      } else {
        std::ranges::fill(part, table[number]);
      }
    });
  };
}

struct Opener {
  Extents grid;
  Shape shape;

  Source operator()(double constant) const {
    return [constant](Index /*first*/, std::span<double> values) {
      std::ranges::fill(values, constant);
    };
  }

  Source operator()(Ramp ramp) const {
    const double start = ramp == Ramp::rhs ? 1 : 100;
    // The mean square of consecutive numbers is the square of their mean plus their variance.
    const auto count = static_cast<double>(grid.cells());
    const double mean = start + (count - 1) / 2;
    const double length = std::sqrt(count * (mean * mean + (count * count - 1) / 12));
    const double scale = ramp == Ramp::rhs ? 1 : 1 / length;
    return [start, scale](Index first, std::span<double> values) {
      for (double& value : values) value = scale * (start + static_cast<double>(first++));
    };
  }

  /// Evaluates the formula only along the indices that it uses.
  Source operator()(const FormulaText& text) const {
    const auto formula = std::make_shared<Formula>(text.text, grid, shape.size());
    const Cell sizes{shape[0], shape[1], shape.size() > 2 ? shape[2] : 1};
    Cell used{};
    for (std::size_t axis = 0; axis < used.size(); ++axis) {
      used[axis] = formula->uses(axis) ? sizes[axis] : 1;
    }
    Source evaluate = evaluate_everywhere(formula, used);
    if (used == sizes) return evaluate;
    std::vector<double> table(used[0] * used[1] * used[2]);
    evaluate(0, table);
    return broadcast(std::move(table), used, sizes);
  }

  Source operator()(const std::filesystem::path& path) const {
    const NpyReader file(path);
    if (file.shape() != shape) {
      throw InputError(fmt::format("{}: the shape is {}, but must be {}", path.string(),
                                   tuple_text(file.shape()), tuple_text(shape)));
    }
    return [file](Index first, std::span<double> values) { file.read(first, values); };
  }
};

}  // namespace

Source open_source(const FieldSpec& spec, const Extents& grid, const Shape& shape) {
  return std::visit(Opener{grid, shape}, spec.source);
}

}  // namespace stencilcg::miniapp
