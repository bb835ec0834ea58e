#pragma once

// The one place that decides how kernels walk the planes of the modes. A kernel says what happens
// at one Point, for packs of `Lanes` modes:
//
//   template <int Lanes> void visit(const Point&) const;              for Window::for_each
//   template <int Lanes> Pack<Scalar, Lanes> term(const Point&) const;  for Window::sum
//   void finish(const Point& mode, double sum) const;                 then once for each mode

#include <span>
#include <vector>

#include "stencilcg/modal/planes.hpp"

namespace stencilcg::modal {

/// Evenly spaced points of a plane.
struct Lattice {
  int height, width;
  int i_first = 0, i_step = 1, j_first = 0, j_step = 1;
  bool staggered = false;  ///< odd rows begin at the other parity of j

  /// The points whose i + j has this parity.
  STENCILCG_INLINE static Lattice checkerboard(int height, int width, int parity) {
    return {height, width, 0, 1, parity, 2, true};
  }

  [[nodiscard]] STENCILCG_INLINE int rows() const {
    return (height - i_first + i_step - 1) / i_step;
  }
  /// At most this many points in a row.
  [[nodiscard]] STENCILCG_INLINE int columns() const { return (width + j_step - 1) / j_step; }
  [[nodiscard]] STENCILCG_INLINE int i(int row) const { return i_first + row * i_step; }
  [[nodiscard]] STENCILCG_INLINE int j(int row, int column) const {
    return (staggered ? (j_first + row) % 2 : j_first) + column * j_step;
  }
};

namespace detail {

/// Cuts a lattice into patches, one for a thread: part of a row on a CPU, of a column on a GPU.
struct Patches {
  Lattice lattice;
  int rows_each;
  static constexpr int columns_each = on_gpu ? 1 : 512;
  int across = static_cast<int>(divide_up(lattice.columns(), columns_each));
  int count = static_cast<int>(divide_up(lattice.rows(), rows_each) * across);

  /// On a GPU two rows share their neighbours, but a small launch gains more from twice the
  /// threads.
  static Patches for_visits(const Lattice& lattice, Index groups) {
    return {lattice, on_gpu && groups * lattice.rows() * lattice.columns() > 1 << 16 ? 2 : 1};
  }

  /// The patches of a sum are taller on a GPU, since each leaves a partial sum in memory.
  static Patches for_sums(const Lattice& lattice) { return {lattice, on_gpu ? 8 : 1}; }
};

template <class Scalar, int Lanes, bool Sums, class Kernel>
struct PatchWalk {
  Kernel kernel;
  Patches patches;
  const int* groups;
  int packs;
  double* partial;

  KOKKOS_INLINE_FUNCTION void operator()(Index item) const {
    // A copy, which stores cannot alias.
    const Kernel local = kernel;
    const Lattice lattice = patches.lattice;
    const Index per_group = Index{patches.count} * packs;
    const Index entry = item / per_group;
    const int patch = static_cast<int>((item - entry * per_group) / packs);
    Point p{groups[entry],
            static_cast<int>(item - entry * per_group - Index{patch} * packs) * Lanes, 0, 0};
    const int first_row = patch / patches.across * patches.rows_each;
    const int first_column = patch % patches.across * Patches::columns_each;
    Pack<Scalar, Lanes> sum{};
    for (int row = first_row; row < first_row + patches.rows_each; ++row) {
      p.i = lattice.i(row);
      if (p.i >= lattice.height) break;
      const int j_last = lattice.j(row, first_column + Patches::columns_each - 1);
      const int j_end = j_last < lattice.width ? j_last + 1 : lattice.width;
      for (p.j = lattice.j(row, first_column); p.j < j_end; p.j += lattice.j_step) {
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
        partial[(entry * packs * Lanes + p.lane + lane) * patches.count + patch] = sum[lane];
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
  int patches;
  const double* partial;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int mode = team.league_rank();
    const double* const terms = partial + Index{mode} * patches;
    double sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, patches), [&](int n, double& total) { total += terms[n]; },
        sum);
    if (team.team_rank() == 0)
      kernel.finish({groups[mode / group_size], mode % group_size, 0, 0}, sum);
  }
};

}  // namespace detail

/// The groups that kernels work on at one time. It holds at most `capacity` consecutive groups,
/// numbered from 0, of which the caller selects those that still need work.
template <class Scalar>
class Window {
 public:
  Window(const Modes& modes, const Lattice& plane, Index capacity)
      : modes_(modes),
        groups_("stencilcg::modal::groups", capacity),
        partial_("stencilcg::modal::partial_sums",
                 capacity * modes.group_size * detail::Patches::for_sums(plane).count) {}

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
    walk<false>(space, label, detail::Patches::for_visits(lattice, count_), kernel);
  }

  /// Sums the kernel's terms for each mode, and hands it each sum on the back end.
  template <class Kernel>
  void sum(const ExecutionSpace& space, const char* label, const Lattice& lattice,
           const Kernel& kernel) const {
    const auto patches = detail::Patches::for_sums(lattice);
    walk<true>(space, label, patches, kernel);
    const Kokkos::TeamPolicy<ExecutionSpace> teams(space, count_ * modes_.group_size,
                                                   on_gpu ? 512 : 1);
    Kokkos::parallel_for(label, teams,
                         detail::FinishSums<Kernel>{kernel, selected(), modes_.group_size,
                                                    patches.count, partial_.data()});
  }

 private:
  template <bool Sums, class Kernel>
  void walk(const ExecutionSpace& space, const char* label, const detail::Patches& patches,
            const Kernel& kernel) const {
    modes_.with_lanes<Scalar>([&](auto lanes) {
      constexpr int lane_count = decltype(lanes)::value;
      const int packs = modes_.group_size / lane_count;
      const RangePolicy items(space, 0, Index{count_} * patches.count * packs);
      Kokkos::parallel_for(label, items,
                           detail::PatchWalk<Scalar, lane_count, Sums, Kernel>{
                               kernel, patches, selected(), packs, partial_.data()});
    });
  }

  Modes modes_;
  Kokkos::View<int*, MemorySpace> groups_;
  Kokkos::View<double*, MemorySpace> partial_;
  int count_ = 0;
};

}  // namespace stencilcg::modal
