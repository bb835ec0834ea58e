#pragma once

// An operator cell by cell, for the code that analyses or assembles it. This shares nothing with
// the kernels that apply it but the stored numbers.

#include <cmath>
#include <limits>

#include "stencilcg/grid/box.hpp"
#include "stencilcg/operators/coefficients.hpp"

namespace stencilcg {

/// The slots of a Star, from west to top, are numbered from 0.
inline constexpr int neighbour_count = 6;
inline constexpr std::array slot_names{"west", "east", "south", "north", "bottom", "top", "centre"};

template <class T>
STENCILCG_INLINE T in_slot(const Star<T>& star, int slot) {
  const T values[] = {star.west,   star.east, star.south, star.north,
                      star.bottom, star.top,  star.centre};
  return values[slot];
}

constexpr int opposite(int slot) { return slot ^ 1; }

constexpr Cell step(const Cell& cell, int slot) {
  const auto along = [slot](int back, int forth) {
    return slot == back ? -1 : slot == forth ? 1 : 0;
  };
  return {cell.i + along(3, 2), cell.j + along(0, 1), cell.k + along(4, 5)};
}

/// Tells which cells of a rank's part, and of the ghosts around it, are fixed.
class IsFixed {
 public:
  template <class Scalar>
  explicit IsFixed(const StencilOperator<Scalar>& a)
      : mask_(a.fixed().mask()), layout_(Layout::of<Scalar>(a.extents())) {}

  [[nodiscard]] STENCILCG_INLINE bool anywhere() const { return mask_.words != nullptr; }

  STENCILCG_INLINE bool operator()(const Cell& cell) const {
    return cell.k >= 0 && cell.k < layout_.extents.zdim && mask_.holds(layout_.offset(cell));
  }

  /// Sets the values of the fixed cells in a piece of a column, which are indexed by k.
  template <class Value>
  STENCILCG_INLINE void overwrite(Index i, Index j, Interval k, Value* column, Value value) const {
    if (!anywhere()) return;
    const Index bottom = layout_.offset(i, j, 0);
    const FixedMask mask = mask_;
    for (Index n = k.begin; n < k.end; ++n) column[n] = mask.holds(bottom + n) ? value : column[n];
  }

 private:
  FixedMask mask_;
  Layout layout_;
};

/// This rank's rows, with cells counted from the part's corner, while the operator lives.
template <class Scalar>
class CellRows {
 public:
  explicit CellRows(const StencilOperator<Scalar>& a)
      : reach_(Box::reach(a.grid())), periodic_k_(a.grid().periodic()[2]) {
    const Coefficients<Scalar>& coefficients = a.coefficients();
    if (const auto* columns = coefficients.by_column()) {
      columns_ = columns->table().local();
    } else if (const auto* layered = coefficients.layered()) {
      layered_ = layered->table(), form_ = Form::layered;
    } else {
      cells_ = coefficients.by_cell()->table(), form_ = Form::by_cell;
    }
  }

  /// The cell in a slot, which may be a ghost, or lie outside the grid.
  [[nodiscard]] STENCILCG_INLINE Cell neighbour(const Cell& cell, int slot) const {
    Cell other = step(cell, slot);
    if (periodic_k_)
      other.k = other.k < 0 ? reach_.k.end - 1 : other.k == reach_.k.end ? 0 : other.k;
    return other;
  }
  [[nodiscard]] STENCILCG_INLINE bool in_grid(const Cell& cell) const { return reach_.holds(cell); }

  /// The entries of a cell's row. Those for cells outside the grid have no meaning.
  [[nodiscard]] STENCILCG_INLINE Stencil<double> stencil(const Cell& cell) const {
    if (form_ == Form::by_column) {
      Stencil<double> c = stencil_cast<double>(columns_(cell.i, cell.j).stencil);
      // As in the true residual, where a column of one cell has no couplings along k.
      const double couplings = reach_.k.end > 1 ? sum_of(c) : c.west + c.east + c.south + c.north;
      if (row_sum(c.centre, couplings, row_sum_rounding<Scalar>) == 0) c.centre = -couplings;
      return c;
    }
    const Links<double> c = stored_links(cell);
    return {-c.west, -c.east, -c.south, -c.north, -c.bottom, -c.top, c.centre + sum_of(c)};
  }

  /// A link out of the grid is zero, and so is a ground that the rounding of a stencil explains.
  [[nodiscard]] STENCILCG_INLINE Links<double> links(const Cell& cell) const {
    if (form_ != Form::by_column) return stored_links(cell);
    const Stencil<double> given = stencil(cell);
    const auto link = [&](int slot) {
      return in_grid(step(cell, slot)) ? -in_slot(given, slot) : 0;
    };
    Links<double> c{link(0), link(1), link(2), link(3), link(4), link(5), 0};
    c.centre = row_sum(given.centre, -sum_of(c), row_sum_rounding<Scalar>);
    return c;
  }

  /// Calls `function(cell, links)` for a piece of a column, in loops that a CPU can do in packs.
  template <class Function>
  STENCILCG_INLINE void for_each(Index i, Index j, Interval k, const Function& function) const {
    const auto from = [&](auto table) {
      table.periodic_k = false;
      STENCILCG_INDEPENDENT
      for (Index n = k.begin; n < k.end; ++n) function(Cell{i, j, n}, table.links({i, j, n}));
    };
    if (form_ == Form::layered) return from(layered_);
    if (form_ == Form::by_cell && !periodic_k_) return from(cells_);
    for (Index n = k.begin; n < k.end; ++n) function(Cell{i, j, n}, links({i, j, n}));
  }

  STENCILCG_INLINE void prefetch_ahead(Index offset) const {
    if (form_ == Form::by_cell) cells_.prefetch_ahead(offset);
  }

 private:
  enum class Form : std::uint8_t { by_column, layered, by_cell };

  STENCILCG_INLINE static double sum_of(const Links<double>& c) {
    return c.west + c.east + c.south + c.north + c.bottom + c.top;
  }
  [[nodiscard]] STENCILCG_INLINE Links<double> stored_links(const Cell& cell) const {
    return form_ == Form::layered ? layered_.links(cell) : cells_.links(cell);
  }

  Form form_ = Form::by_column;
  ColumnTable<Scalar> columns_;
  LayeredTable<Scalar> layered_{};
  CellTable<Scalar> cells_{};
  Box reach_;
  bool periodic_k_;
};

}  // namespace stencilcg
