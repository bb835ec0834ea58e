#pragma once

#include "stencilcg/multigrid/node_halo.hpp"
#include "stencilcg/multigrid/tiles.hpp"

namespace stencilcg::multigrid {

/// Runs a level's kernels in their order. Where tiles suit, it puts them off until the last.
template <LevelMatrix Matrix, class Real = typename Matrix::Real>
class KernelSequence {
 public:
  KernelSequence(const ExecutionSpace& space, const Matrix& matrix, const NodeHalo& halo)
      : space_(space), matrix_(matrix), halo_(halo) {}

  /// `stencil_input` is the vector that the kernel reads at neighbours, or null.
  template <class Kernel>
  void add(const char* label, const Kernel& kernel, Real* stencil_input) {
    using Nodes = typename Kernel::Nodes;
    if constexpr (may_tile) {
      if (suits_tiles(space_, matrix_.shape)) {
        return put_off(stencil_input, [kernel](int begin, int end) {
          detail::visit_packs<Nodes>(kernel, begin, end);
          return 0.0;
        });
      }
    }
    fill_ghosts(stencil_input);
    for_each_pack<Nodes>(space_, label, matrix_.nodes, kernel);
  }

  /// Runs those that were put off.
  void finish() {
    if constexpr (may_tile) {
      if (!waiting_.empty()) run_waiting();
    }
  }

  /// Ends with a kernel that has a sum, and returns that of all ranks.
  template <class Kernel>
  double finish(const char* label, const Kernel& kernel, Real* stencil_input) {
    using Nodes = typename Matrix::Nodes;
    if constexpr (may_tile) {
      if (!waiting_.empty()) {
        put_off(stencil_input, [kernel](int begin, int end) {
          return detail::sum_of_packs<Nodes, 1>(kernel, begin, end)[0];
        });
        return halo_.ranks().sum(run_waiting());
      }
    }
    fill_ghosts(stencil_input);
    return sum_packs<Nodes, 1>(space_, label, matrix_.nodes, kernel, halo_.ranks())[0];
  }

 private:
  static constexpr bool may_tile = !on_gpu && std::is_same_v<Matrix, Lattice<Real>>;

  void fill_ghosts(Real* vector) const {
    if (vector != nullptr) halo_.exchange(space_, vector);
  }

  void put_off(Real* stencil_input, std::function<double(int, int)> visit) {
    waiting_.push_back({[this, stencil_input] { fill_ghosts(stencil_input); }, std::move(visit)});
  }

  double run_waiting() {
    return run_in_tiles(space_, matrix_.shape, Matrix::Nodes::span, std::exchange(waiting_, {}));
  }

  const ExecutionSpace& space_;
  const Matrix& matrix_;
  const NodeHalo& halo_;
  std::vector<TiledKernel> waiting_;
};

}  // namespace stencilcg::multigrid
