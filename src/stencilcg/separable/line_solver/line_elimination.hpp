#pragma once

#include "stencilcg/separable/factors/pencil.hpp"
#include "stencilcg/separable/line_solver/plane_lines.hpp"

namespace stencilcg::separable {

/// Solves (T + side shift M + slot shift M') u = f on each line, for one pencil with the masses M
/// and M', in place and in double precision.
///
/// Each pivot is a sum of links and grounds, without the subtraction that would lose a weak ground
/// (Grassmann, Taksar and Heyman, Oper. Res. 33, 1985). The forward elimination only reads, and
/// keeps a checkpoint before each stretch. The back substitution repeats a stretch in registers, so
/// a cell costs three words where the textbook's costs six.
template <class Scalar, int Lanes>
struct LineElimination {
  static constexpr int stretch = 16;
  /// The packs of lines that a thread takes together, so that a core's divisions overlap.
  static constexpr int packs = on_gpu ? 1 : 8;

  PlaneLines lines;
  Scalar* values;
  const PencilRow* rows;  ///< row -1 has the link that wraps round, or else any positive one
  LineEnds ends;
  const double* slot_shifts;
  const double* side_shifts;
  double* checkpoints;

  static Index checkpoint_count(const PlaneLines& lines) {
    return 2 * (divide_up(lines.length, stretch) - 1) * lines.count();
  }
  [[nodiscard]] Index threads() const { return divide_up(lines.count(), packs * Lanes); }

  KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
    Cursor cursors[packs];
    for (int p = 0; p < packs; ++p) {
      // Past the last line, the thread repeats its first.
      const Index number = (thread * packs + p) * Lanes;
      cursors[p] = start(number < lines.count() ? number : thread * packs * Lanes);
    }
    // Each stretch is fetched in the turn before its own, which keeps its loads in flight together.
    Values fetched[stretch][packs];
    State states[stretch][packs] = {};
    if (ends == LineEnds::periodic) solve_last_row(cursors, fetched);
    const int last = (open_length() - 1) / stretch;
    fetch(cursors, 0, fetched);
    for (int n = 0; n < last; ++n) {
      for (const Cursor& cursor : cursors) {
        store_pack(checkpoint(cursor, n, 0), cursor.state.grounded);
        store_pack(checkpoint(cursor, n, 1), cursor.state.value);
      }
      eliminate(cursors, n * stretch, fetched, states);
      fetch(cursors, (n + 1) * stretch, fetched);
    }
    for (int n = last; n >= 0; --n) {
      eliminate(cursors, n * stretch, fetched, states);
      if (n > 0) {
        fetch(cursors, (n - 1) * stretch, fetched);
        for (Cursor& cursor : cursors) {
          cursor.state = {load_pack<Lanes>(checkpoint(cursor, n - 1, 0)),
                          load_pack<Lanes>(checkpoint(cursor, n - 1, 1))};
        }
      }
      substitute(cursors, n * stretch, states);
    }
  }

 private:
  using Values = Pack<double, Lanes>;

  struct State {
    Values grounded;  ///< the share of the pivot that is not the link to the next row
    Values value;
  };

  struct Cursor {
    Index number;
    Scalar* line;
    double side_shift;
    Values slot_shift;
    State state;
    Values solution;  ///< of the row after

    [[nodiscard]] STENCILCG_INLINE Values ground_of(const PencilRow& row) const {
      return (row.ground + row.mass * side_shift) + row.other_mass * slot_shift;
    }
  };

  [[nodiscard]] STENCILCG_INLINE Cursor start(Index number) const {
    const PlaneLines::Line line = lines.line(number);
    Cursor cursor{number,
                  values + line.offset,
                  side_shifts[line.side],
                  load_pack<Lanes>(slot_shifts + line.slot),
                  State{},
                  Values{}};
    // A singular line is linked to a zero in row -1, which picks one of its solutions.
    const Values ones = 1.0 + Values{};
    if (ends == LineEnds::floating) {
      cursor.state.grounded = ones - keep_where(ones, cursor.side_shift + cursor.slot_shift);
    }
    return cursor;
  }

  /// The rows that are left once a periodic line is cut at its last.
  [[nodiscard]] STENCILCG_INLINE int open_length() const {
    return ends == LineEnds::periodic ? lines.length - 1 : lines.length;
  }

  /// A ring of rows, of which those before one have been eliminated. That gives this row, and the
  /// last, more ground and right-hand side, and a link between them.
  struct Ring {
    Values ground, rhs, to_last;
    Values last_ground, last_rhs;
  };

  /// Finds u in the last row of periodic lines, and holds both ends of the other rows at that.
  STENCILCG_INLINE void solve_last_row(Cursor (&cursors)[packs],
                                       Values (&fetched)[stretch][packs]) const {
    Ring rings[packs] = {};
    for (Ring& ring : rings) ring.to_last = rows[-1].link + Values{};
    const int last = lines.length - 1;
    for (int first = 0; first < last; first += stretch) {
      fetch(cursors, first, fetched);
      for (int n = 0; n < stretch; ++n) {
        if (first + n >= last) break;
        for (int p = 0; p < packs; ++p) {
          eliminate_from(rings[p], rows[first + n], cursors[p], fetched[n][p]);
        }
      }
    }
    // A pack that repeats another must read the right-hand side before that is overwritten.
    fetch(cursors, last, fetched);
    for (int p = 0; p < packs; ++p) {
      const Ring& ring = rings[p];
      const Values ground = cursors[p].ground_of(rows[last]) + ring.ground + ring.last_ground;
      const Values u = keep_where((fetched[0][p] + ring.rhs + ring.last_rhs) / ground, ground);
      store_pack(cursors[p].line + last * lines.stride, convert<Scalar>(u));
      cursors[p].state = {1.0 + Values{}, u};
      cursors[p].solution = u;
    }
  }

  STENCILCG_INLINE static void eliminate_from(Ring& ring, const PencilRow& row,
                                              const Cursor& cursor, const Values& f) {
    const Values ground = cursor.ground_of(row) + ring.ground;
    const Values inverse = (1.0 + Values{}) / (row.link + ground + ring.to_last);
    const Values grounded = inverse * ground;
    const Values value = inverse * (f + ring.rhs);
    // The link to the last row decays. This rounds it to zero before it is subnormal, and slow.
    constexpr double tiny = 1e-100;
    ring = {row.link * grounded, row.link * value,
            -tiny + (tiny + row.link * (inverse * ring.to_last)),
            ring.last_ground + ring.to_last * grounded, ring.last_rhs + ring.to_last * value};
  }

  [[nodiscard]] STENCILCG_INLINE double* checkpoint(const Cursor& cursor, int n, int which) const {
    return checkpoints + (Index{2} * n + which) * lines.count() + cursor.number;
  }

  /// Past the end, the last row stands in.
  STENCILCG_INLINE void fetch(const Cursor (&cursors)[packs], int first,
                              Values (&fetched)[stretch][packs]) const {
    for (int n = 0; n < stretch; ++n) {
      const Index offset = (first + n < lines.length ? first + n : lines.length - 1) * lines.stride;
      for (int p = 0; p < packs; ++p) {
        fetched[n][p] = convert<double>(load_pack<Lanes>(cursors[p].line + offset));
      }
    }
  }

  STENCILCG_INLINE void eliminate(Cursor (&cursors)[packs], int first,
                                  const Values (&fetched)[stretch][packs],
                                  State (&states)[stretch][packs]) const {
    for (int n = 0; n < stretch; ++n) {
      if (first + n >= open_length()) break;
      const double before = rows[first + n - 1].link;
      const PencilRow row = rows[first + n];
      for (int p = 0; p < packs; ++p) {
        State& state = cursors[p].state;
        const Values ground = cursors[p].ground_of(row) + before * state.grounded;
        const Values inverse = (1.0 + Values{}) / (row.link + ground);
        state = {inverse * ground, inverse * (fetched[n][p] + before * state.value)};
        states[n][p] = state;
      }
    }
  }

  STENCILCG_INLINE void substitute(Cursor (&cursors)[packs], int first,
                                   const State (&states)[stretch][packs]) const {
    for (int n = stretch - 1; n >= 0; --n) {
      if (first + n >= open_length()) continue;
      const Index offset = (first + n) * lines.stride;
      for (int p = 0; p < packs; ++p) {
        Values& solution = cursors[p].solution;
        solution = states[n][p].value + (solution - states[n][p].grounded * solution);
        store_pack(cursors[p].line + offset, convert<Scalar>(solution));
      }
    }
  }
};

}  // namespace stencilcg::separable
