#include "stencilcg/multigrid/tiles.hpp"

#include <numeric>

#ifndef STENCILCG_GPU

namespace stencilcg::multigrid {
namespace {

/// Those in a row of a strip. Three kernels then use under a megabyte.
constexpr Index strip_nodes = 8192;

/// A thread's rows are cut into strips, of which a few rows fit in its own cache. Each kernel lags
/// a row and a column behind the one before. It leaves a margin beside the ghosts and the other
/// threads' rows, which are not yet ready, and does that afterwards.
class Tiles {
 public:
  Tiles(const ExecutionSpace& space, const LatticeShape& shape, int span)
      : shape_(shape),
        span_(span),
        rows_(shape.nodes.size() / shape.row_stride),
        threads_(thread_count(space)) {}

  [[nodiscard]] Index threads() const { return threads_; }

  [[nodiscard]] double visit_interior(Index thread, const std::vector<TiledKernel>& kernels) const {
    const Index width = std::max(strip_nodes, 8 * shape_.column_stride);
    const Interval rows = rows_of(thread);
    double sum = 0;
    for (Index strip = 0; strip < shape_.row_stride; strip += width) {
      for (Index front = rows.begin; front < rows.end; ++front) {
        for (Index lag = 0; lag < std::ssize(kernels) && front - lag >= rows.begin + lag; ++lag) {
          const Index first = strip - shift(lag);
          sum += visit(kernels[lag], front - lag, interior(lag) & Interval{first, first + width});
        }
      }
    }
    return sum;
  }

  [[nodiscard]] double visit_margin(Index thread, const TiledKernel& kernel, Index lag) const {
    const Interval rows = rows_of(thread);
    double sum = 0;
    for (Index row = rows.begin; row < rows.end; ++row) {
      const bool whole = row < rows.begin + lag || row >= rows.end - lag;
      const Interval done = whole ? Interval{} : interior(lag);
      sum += visit(kernel, row, {0, done.begin});
      sum += visit(kernel, row, {done.end, shape_.row_stride});
    }
    return sum;
  }

 private:
  [[nodiscard]] Interval rows_of(Index thread) const {
    return {rows_ * thread / threads_, rows_ * (thread + 1) / threads_};
  }

  /// A column for each kernel, and a pack for the rounding to whole packs.
  [[nodiscard]] Index shift(Index lag) const { return lag * (shape_.column_stride + span_); }

  /// The places in a row that do not wait for its ghost columns.
  [[nodiscard]] Interval interior(Index lag) const {
    const Index margin = lag > 0 ? shape_.column_stride + shift(lag) : 0;
    return {margin, shape_.row_stride - margin};
  }

  [[nodiscard]] double visit(const TiledKernel& kernel, Index row, const Interval& places) const {
    const auto node = [&](Index place) {
      const Index exact = row * shape_.row_stride + place;
      const bool last = exact == rows_ * shape_.row_stride;
      return static_cast<int>(last ? shape_.nodes.end : shape_.nodes.begin + exact / span_ * span_);
    };
    return places.size() == 0 ? 0 : kernel.visit(node(places.begin), node(places.end));
  }

  LatticeShape shape_;
  Index span_, rows_, threads_;
};

}  // namespace

bool suits_tiles(const ExecutionSpace& space, const LatticeShape& shape) {
  constexpr Index cached_nodes = Index{1} << 19;
  const Index threads = thread_count(space);
  const bool small_margins = shape.nodes.size() >= 6 * threads * shape.row_stride &&
                             shape.row_stride >= std::max<Index>(1024, 12 * shape.column_stride);
  // Where k is periodic, every column has ghosts to wait for.
  const bool ghosts_along_k = (shape.origin - shape.nodes.begin) % shape.column_stride != 0;
  return shape.nodes.size() > cached_nodes && small_margins && !ghosts_along_k;
}

double run_in_tiles(const ExecutionSpace& space, const LatticeShape& shape, int span,
                    const std::vector<TiledKernel>& kernels) {
  const Tiles tiles(space, shape, span);
  const auto over_threads = [&](const char* label, const auto& function) {
    std::vector<double> sums(tiles.threads());
    for_each_task(space, label, tiles.threads(),
                  [&](Index thread) { sums[thread] = function(thread); });
    fence(space, label);
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  };
  kernels.front().fill_ghosts();
  double sum = over_threads("stencilcg::multigrid::tiles",
                            [&](Index thread) { return tiles.visit_interior(thread, kernels); });
  for (Index lag = 1; lag < std::ssize(kernels); ++lag) {
    kernels[lag].fill_ghosts();
    sum += over_threads("stencilcg::multigrid::margins", [&](Index thread) {
      return tiles.visit_margin(thread, kernels[lag], lag);
    });
  }
  return sum;
}

}  // namespace stencilcg::multigrid

#endif
