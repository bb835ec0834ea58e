#include "stencilcg/sparse/vector.hpp"

#include "stencilcg/grid/scaled_norm.hpp"
#include "stencilcg/sparse/kokkos_kernels/algebra.hpp"

namespace stencilcg {
namespace {

double scaled_sum_of_squares(const ExecutionSpace& space, const Vector<double>& x, double scale) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "stencilcg::scaled_sum_of_squares", Kokkos::RangePolicy<ExecutionSpace>(space, 0, x.size()),
      KOKKOS_LAMBDA(int n, double& partial) { partial += (scale * x(n)) * (scale * x(n)); }, sum);
  return sum;
}

}  // namespace

double norm(const ExecutionSpace& space, const Communicator& ranks, const Vector<double>& x) {
  return scaled_norm([&](double scale) {
    return ranks.sum(scale == 1 ? dot(space, x, x) : scaled_sum_of_squares(space, x, scale));
  });
}

}  // namespace stencilcg
