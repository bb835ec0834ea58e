// A cold block whose top is held at 100 degrees warms up. Each implicit Euler step of the heat
// equation solves (1 - r laplace) u_new = u_old, where r = diffusivity * time step / spacing^2.

#include <cstdlib>
#include <iostream>
#include <stencilcg/stencilcg.hpp>

namespace {

int simulate() {
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::View<double***> u("temperature", 32, 24, 20);

  const double r = 2.5;
  const stencilcg::ColumnStencil<double> a(space, {32, 24, 20}, [&](auto /*i*/, auto /*j*/) {
    return stencilcg::Stencil<double>{-r, -r, -r, -r, -r, -r, 1 + 6 * r};
  });
  stencilcg::ViewSolver<double> solver(space, a, {.rtol = 1e-10});

  for (int step = 0; step < 20; ++step) {
    const stencilcg::SolveResult result = solver.solve(space, u, u, {.top = 100});
    if (result.status != stencilcg::Status::converged) return EXIT_FAILURE;
  }

  double centre = 0;
  Kokkos::deep_copy(centre, Kokkos::subview(u, 16, 12, 10));
  std::cout << "Temperature at the centre: " << centre << '\n';
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return simulate();
}
