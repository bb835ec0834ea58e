#pragma once

// The one place that decides how kernels walk the planes of the modes. A kernel says what happens
// at one Point, for packs of `Lanes` modes:
//
//   template <int Lanes> void visit(const Point&) const;              for Window::for_each
//   template <int Lanes> Pack<Scalar, Lanes> term(const Point&) const;  for Window::sum
//   void finish(const Point& mode, double sum) const;                 then once for each mode

#include <span>
#include <vector>

#include "stencilcg/grid/exchange.hpp"
#include "stencilcg/modal/planes.hpp"

namespace stencilcg::modal {

/// Evenly spaced points of a plane.
struct Lattice {
  int i_first, i_end, j_begin, j_end;
  int step = 1;  ///< along j, and along i unless staggered
  int j_skipped = 0;
  bool staggered = false;  ///< odd rows begin at the other parity of j

  STENCILCG_INLINE static Lattice all(const Patch& patch) {
    return {static_cast<int>(patch.i.begin), static_cast<int>(patch.i.end),
            static_cast<int>(patch.j.begin), static_cast<int>(patch.j.end)};
  }
  /// The points whose i + j has this parity.
  STENCILCG_INLINE static Lattice checkerboard(const Patch& patch, int parity) {
    const Lattice p = all(patch);
    return {p.i_first, p.i_end, p.j_begin, p.j_end, 2, (parity ^ p.i_first ^ p.j_begin) & 1, true};
  }
  /// The points whose i and j have these parities.
  STENCILCG_INLINE static Lattice every_other(const Patch& patch, int i_parity, int j_parity) {
    const Lattice p = all(patch);
    return {p.i_first + ((i_parity ^ p.i_first) & 1),
            p.i_end,
            p.j_begin,
            p.j_end,
            2,
            (j_parity ^ p.j_begin) & 1};
  }

  [[nodiscard]] STENCILCG_INLINE int i_step() const { return staggered ? 1 : step; }
  [[nodiscard]] STENCILCG_INLINE int rows() const {
    return (i_end - i_first + i_step() - 1) / i_step();
  }
  /// At most this many points in a row.
  [[nodiscard]] STENCILCG_INLINE int columns() const { return (j_end - j_begin + step - 1) / step; }
  [[nodiscard]] STENCILCG_INLINE int i(int row) const { return i_first + row * i_step(); }
  [[nodiscard]] STENCILCG_INLINE int j(int row, int column) const {
    return j_begin + (staggered ? (j_skipped + row) % 2 : j_skipped) + column * step;
  }
};

namespace detail {

/// Cuts a lattice into segments, one for a thread: part of a row on a CPU, of a column on a GPU.
struct Segments {
  Lattice lattice;
  int rows_each;
  static constexpr int columns_each = on_gpu ? 1 : 512;
  int across = static_cast<int>(divide_up(lattice.columns(), columns_each));
  int count = static_cast<int>(divide_up(lattice.rows(), rows_each) * across);

  /// On a GPU two rows share their neighbours, but a small launch gains more from twice the
  /// threads.
  static Segments for_visits(const Lattice& lattice, Index groups) {
    return {lattice, on_gpu && groups * lattice.rows() * lattice.columns() > 1 << 16 ? 2 : 1};
  }

  /// The segments of a sum are taller on a GPU, since each leaves a partial sum in memory.
  static Segments for_sums(const Lattice& lattice) { return {lattice, on_gpu ? 8 : 1}; }
};

template <class Scalar, int Lanes, bool Sums, class Kernel>
struct PatchWalk {
  Kernel kernel;
  Segments segments;
  const int* groups;
  int packs;
  double* partial;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    // A copy, which stores cannot alias.
    const Kernel local = kernel;
    const Lattice lattice = segments.lattice;
    const Index per_group = Index{segments.count} * packs;
    const Index entry = item / per_group;
    const int segment = static_cast<int>((item - entry * per_group) / packs);
    Point p{groups[entry],
            static_cast<int>(item - entry * per_group - Index{segment} * packs) * Lanes, 0, 0};
    const int first_row = segment / segments.across * segments.rows_each;
    const int first_column = segment % segments.across * Segments::columns_each;
    Pack<Scalar, Lanes> sum{};
    for (int row = first_row; row < first_row + segments.rows_each; ++row) {
      p.i = lattice.i(row);
      if (p.i >= lattice.i_end) break;
      const int j_last = lattice.j(row, first_column + Segments::columns_each - 1);
      const int j_end = j_last < lattice.j_end ? j_last + 1 : lattice.j_end;
      for (p.j = lattice.j(row, first_column); p.j < j_end; p.j += lattice.step) {
        if constexpr (Sums) {
          sum = sum + local.template term<Lanes>(p);
        } else {
          local.template visit<Lanes>(p);
        }
        if constexpr (on_gpu) break;
      }
    }
    if constexpr (Sums) {
      for (int lane = 0; lane < Lanes; ++lane) {
        partial[(entry * packs * Lanes + p.lane + lane) * segments.count + segment] = sum[lane];
      }
    }
  }
};

/// Adds up each mode's partial sums, in a fixed order.
template <class Kernel>
struct FinishSums {
  Kernel kernel;
  const int* groups;
  int group_size;
  int segments;
  const double* partial;
  double* own_sums;  ///< if set, takes the sums in place of the kernel

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int mode = team.league_rank();
    const double* const terms = partial + Index{mode} * segments;
    double sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, segments), [&](int n, double& total) { total += terms[n]; },
        sum);
    if (team.team_rank() != 0) return;
    if (own_sums != nullptr) {
      own_sums[mode] = sum;
    } else {
      kernel.finish({groups[mode / group_size], mode % group_size, 0, 0}, sum);
    }
  }
};

}  // namespace detail

/// The groups that kernels work on at one time. It holds at most `capacity` consecutive groups,
/// numbered from 0, of which the caller selects those that still need work.
template <class Scalar>
class Window {
 public:
  /// The capacity is the least that any rank wants.
  Window(const Decomposition& grid, Index wanted_capacity)
      : ranks_(grid.ranks()),
        modes_(Modes::of<Scalar>(grid.whole().zdim)),
        groups_("stencilcg::modal::groups",
                static_cast<Index>(ranks_.min(static_cast<double>(wanted_capacity)))),
        partial_("stencilcg::modal::partial_sums",
                 capacity() * modes_.group_size *
                     detail::Segments::for_sums(Lattice::all(grid.part())).count) {
    if (ranks_.alone()) return;
    own_sums_ =
        allocate<decltype(own_sums_)>("stencilcg::modal::sums", capacity() * modes_.group_size);
  }

  [[nodiscard]] const Modes& modes() const { return modes_; }
  [[nodiscard]] Index capacity() const { return static_cast<Index>(groups_.size()); }
  [[nodiscard]] const int* selected() const { return groups_.data(); }
  [[nodiscard]] int count() const { return count_; }

  void select(const ExecutionSpace& space, std::span<const int> groups) {
    count_ = static_cast<int>(groups.size());
    using Source = Kokkos::View<const int*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
    Kokkos::deep_copy(space, Kokkos::subview(groups_, Kokkos::pair(0, count_)),
                      Source(groups.data(), groups.size()));
    fence(space, "stencilcg::modal::select");
  }

  /// Keeps the first `count` of the selected groups.
  void keep(int count) { count_ = count; }

  template <class Kernel>
  void for_each(const ExecutionSpace& space, const char* label, const Lattice& lattice,
                const Kernel& kernel) const {
    walk<false>(space, label, detail::Segments::for_visits(lattice, count_), kernel);
  }

  /// Sums the kernel's terms for each mode over all ranks, and hands it each sum on the back end.
  template <class Kernel>
  void sum(const ExecutionSpace& space, const char* label, const Lattice& lattice,
           const Kernel& kernel) const {
    const auto segments = detail::Segments::for_sums(lattice);
    walk<true>(space, label, segments, kernel);
    const int sums = count_ * modes_.group_size;
    const auto add_up = [&](int terms, const double* from, double* to) {
      Kokkos::parallel_for(
          label, Kokkos::TeamPolicy<ExecutionSpace>(space, sums, on_gpu ? 512 : 1),
          detail::FinishSums<Kernel>{kernel, selected(), modes_.group_size, terms, from, to});
    };
    add_up(segments.count, partial_.data(), own_sums_.data());
    if (ranks_.alone()) return;
    fence(space, label);
    ranks_.reduce(Reduction::sum, std::span(own_sums_.data(), sums));
    add_up(1, own_sums_.data(), nullptr);
  }

  /// The most bytes that one point has in the planes of a window.
  [[nodiscard]] Index point_bytes() const {
    return capacity() * modes_.group_size * Index{sizeof(Scalar)};
  }

  /// Runs an exchange on the planes of the selected groups.
  void share(const ExecutionSpace& space, const Exchange& exchange,
             const Planes<Scalar>& planes) const {
    exchange.run(space,
                 ColumnArray<Scalar>{planes.data, planes.offset({0, 0, 0, 0}), planes.row_stride(),
                                     planes.group_size, planes.group_size, count_,
                                     planes.plane_stride(), selected()});
  }

 private:
  template <bool Sums, class Kernel>
  void walk(const ExecutionSpace& space, const char* label, const detail::Segments& segments,
            const Kernel& kernel) const {
    modes_.with_lanes<Scalar>([&](auto lanes) {
      constexpr int lane_count = decltype(lanes)::value;
      const int packs = modes_.group_size / lane_count;
      const RangePolicy items(space, 0, Index{count_} * segments.count * packs);
      Kokkos::parallel_for(label, items,
                           detail::PatchWalk<Scalar, lane_count, Sums, Kernel>{
                               kernel, segments, selected(), packs, partial_.data()});
    });
  }

  Communicator ranks_;
  Modes modes_;
  Kokkos::View<int*, MemorySpace> groups_;
  Kokkos::View<double*, MemorySpace> partial_;
  Kokkos::View<double*, PinnedSpace> own_sums_;  ///< empty for a rank alone
  int count_ = 0;
};

}  // namespace stencilcg::modal
