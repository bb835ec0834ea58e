// Every call that docs/library.md and docs/sparse.md describe, against answers from plain loops.

#include <cmath>
#include <numbers>
#include <stencilcg/sparse/masked_product.hpp>
#include <stencilcg/stencilcg.hpp>

namespace calls {

using namespace stencilcg;
using Cells = Kokkos::View<double***, MemorySpace>;
using Function = std::function<double(Index i, Index j, Index k)>;

// Its columns have another length in memory for each width of SIMD register.
constexpr Extents extents{16, 16, 20};
constexpr Stencil<double> laplacian{-1, -1, -1, -1, -1, -1, 6};
constexpr SolverOptions tight{.rtol = 1e-12};

void expect(bool condition, const std::string& what) {
  if (!condition) throw std::logic_error(what + " is wrong");
}

void for_each_cell(const Extents& box, const std::function<void(Index, Index, Index)>& visit) {
  for (Index n = 0; n < box.cells(); ++n) {
    visit(n / box.zdim / box.width, n / box.zdim % box.width, n % box.zdim);
  }
}

Cells tabulate(const Function& function, const Extents& box = extents) {
  const Cells cells("cells", box.height, box.width, box.zdim);
  const auto host = Kokkos::create_mirror_view(cells);
  for_each_cell(box, [&](Index i, Index j, Index k) { host(i, j, k) = function(i, j, k); });
  Kokkos::deep_copy(cells, host);
  return cells;
}

template <class Scalar = double>
Field<Scalar> field_of(const Function& function) {
  const Field<Scalar> field(ExecutionSpace(), "field", extents);
  Kokkos::deep_copy(field.cells(), tabulate(function));
  return field;
}

template <class View>
void expect_values(const View& actual, const Function& expected, const std::string& what,
                   double tolerance = 1e-8) {
  const Cells copy = tabulate(expected);
  Kokkos::deep_copy(copy, actual);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), copy);
  for_each_cell(extents, [&](Index i, Index j, Index k) {
    expect(std::abs(host(i, j, k) - expected(i, j, k)) <= tolerance, what);
  });
}

double zero(Index /*i*/, Index /*j*/, Index /*k*/) { return 0; }

/// The solution of each system, with 3 above the top and 0 outside the other faces.
double solution(Index i, Index j, Index k) {
  if (k == extents.zdim) return 3;
  const bool inside = i >= 0 && i < extents.height && j >= 0 && j < extents.width && k >= 0;
  return inside ? std::sin(static_cast<double>(i * i + 3 * j + 7 * k)) : 0;
}

double rhs(Index i, Index j, Index k) {
  return 6 * solution(i, j, k) - solution(i - 1, j, k) - solution(i + 1, j, k) -
         solution(i, j - 1, k) - solution(i, j + 1, k) - solution(i, j, k - 1) -
         solution(i, j, k + 1);
}

template <class Scalar = double>
ColumnStencil<Scalar> poisson(const Grid& grid = Grid(16, 16, 20)) {
  return {ExecutionSpace(), grid, [](Index, Index) { return laplacian; }};
}

void expect_solved(const ColumnStencil<double>& a, const SolverOptions& options,
                   const std::string& what, const Function& first_guess = zero) {
  const ExecutionSpace space;
  const Cells x = tabulate(first_guess);
  const SolveResult result =
      ViewSolver<double>(space, a, options).solve(space, tabulate(rhs), x, {.top = 3});
  expect(result.status == Status::converged && result.relative_residual <= options.rtol, what);
  expect(std::ssize(result.history) == result.iterations + 1, "the history of " + what);
  expect_values(x, solution, what);
}

void operators() {
  const ExecutionSpace space;
  const Grid grid(extents);
  expect_solved(poisson(), tight, "ColumnStencil");
  expect_solved({space, grid, diffusion(grid, std::vector(extents.columns(), 4.0), {2, 2, 2})},
                tight, "diffusion");
  const Cells slots = tabulate([](Index, Index, Index n) { return n < 6 ? -1 : 6; }, {16, 16, 7});
  expect_solved(stencil_from_view<double>(space, grid, slots), tight, "stencil_from_view");
  const Kokkos::View<double****, MemorySpace> by_cell("by cell", 16, 16, 20, 7);
  Kokkos::deep_copy(by_cell, -1);
  Kokkos::deep_copy(Kokkos::subview(by_cell, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, 6), 6);
  expect_solved(stencil_from_cells<double>(space, grid, by_cell), tight, "stencil_from_cells");

  const Spectrum spectrum = extreme_eigenvalues(space, poisson());
  const double reach = 4 * std::cos(std::numbers::pi / 17) + 2 * std::cos(std::numbers::pi / 21);
  expect(std::abs(spectrum.condition * (6 - reach) / (6 + reach) - 1) < 1e-3, "the spectrum");
}

void options() {
  using enum Preconditioner;
  for (const Preconditioner kind : {none, jacobi, modal, multigrid, fourier}) {
    expect_solved(poisson(), {.preconditioner = kind, .rtol = 1e-12}, "a preconditioner");
  }
  for (const Format format : {Format::csr, Format::ell}) {
    expect_solved(poisson(), {.rtol = 1e-12, .format = format}, "a format");
  }
  expect_solved(poisson(), {.method = Method::bicgstab, .rtol = 1e-12}, "BiCGStab");
  expect_solved(poisson(), {.method = Method::cholesky, .rtol = 1e-12}, "Cholesky");
}

struct Identity final : LinearOperator<double> {
  mutable int calls = 0;

  void apply(const ExecutionSpace& space, const Field<double>& x, Field<double>& y) const override {
    ++calls;
    Kokkos::deep_copy(space, y.cells(), x.cells());
  }
};

void own_preconditioner_and_update() {
  const ExecutionSpace space;
  const auto identity = std::make_shared<Identity>();
  const ColumnStencil<double> other(space, Grid(extents), [](Index, Index) {
    return Stencil<double>{-1, -1, -1, -1, -1, -1, 9};
  });
  ViewSolver<double> solver(space, other, tight, identity);
  solver.update(space, poisson());
  const Cells x = tabulate(zero);
  solver.solve(space, tabulate(rhs), x, {.top = 3});
  expect(identity->calls > 0, "the use of a custom preconditioner");
  expect_values(x, solution, "an updated solver");
}

/// Only the fixed cells' own values can lead to the solution, since their rows are spoilt.
template <class Scalar>
void fixed_cells(double rtol, double tolerance) {
  const ExecutionSpace space;
  const Function mark = [](Index i, Index j, Index k) { return (i + 2 * j + 3 * k) % 11 == 0; };
  const auto a = poisson<Scalar>().with_fixed(space, field_of<Scalar>(mark));
  auto b = field_of<Scalar>([&](auto... at) { return rhs(at...) + 100 * mark(at...); });
  auto x = field_of<Scalar>([&](auto... at) { return mark(at...) * solution(at...); });
  move_boundary_to_rhs(space, a, {.top = 3}, b);
  Solver<Scalar> solver(space, a, {.rtol = rtol});
  expect(solver.solve(space, b, x).status == Status::converged, "the status with fixed cells");
  expect_values(x.cells(), solution, "with_fixed", tolerance);
}

void monitors_and_errors() {
  const ExecutionSpace space;
  ViewSolver<double> solver(space, poisson(), {.preconditioner = Preconditioner::none});
  const Monitor stop = [](Index, double) { return false; };
  expect(solver.solve(space, tabulate(rhs), tabulate(zero), {}, stop).status == Status::interrupted,
         "the monitor");
  try {
    solver.solve(space, tabulate(rhs), tabulate(zero, {2, 2, 2}));
  } catch (const InputError&) {
    return;
  }
  expect(false, "the answer to a View of other extents");
}

/// A slab between a held face and a film, in which u falls evenly from 1 to 0.5.
void media() {
  const ExecutionSpace space;
  const Cells labels = tabulate([](Index i, Index, Index) { return i % 2; });
  const Cells x = tabulate(zero);
  Medium medium{.spacing = {1, 1, 0.1},
                .conductivity = {1, 1, CellValues(labels, {{0, 4.0}, {1, 4.0}})},
                .boundary = {.bottom = Face::held(1), .top = Face::film(2, 0)}};
  const Function line = [](Index, Index, Index k) { return 1 - (k + 0.5) / 40; };
  MediumSolver<double> solver(space, extents, medium, tight);
  expect(std::abs(solver.solve(space, x).flow.bottom - 256) < 1e-6, "the flow of a medium");
  expect_values(x, line, "a medium");
  solver.flux(space, 2, x);
  expect_values(
      x, [](Index, Index, Index) { return 1; }, "the flux");

  medium.boundary = Boundary::all(Face::insulated());
  medium.time_step = 0.5;
  solver.update(space, medium);
  medium.source = 6;
  solver.set_sources(medium);
  assign(space, "x", 2, solver.x());
  expect(solver.solve(space).status == Status::converged, "the status of a time step");
  expect_values(
      solver.x().cells(), [](Index, Index, Index) { return 5; }, "a time step");
  expect(MediumSolver<double>::bytes(extents, {}) > 8 * extents.cells(), "the plan of memory");
}

/// A flow along k through the rows of even i, as the others are out.
void scans() {
  const ExecutionSpace space;
  const Cells pores = tabulate([](Index i, Index, Index) { return 1 - i % 2; });
  const Kokkos::View<double**, MemorySpace> plane("plane", extents.height, extents.width);
  Kokkos::deep_copy(plane, 2);
  const auto stride = [&](int axis) { return static_cast<Index>(pores.stride(axis)); };
  Medium medium{
      .conductivity = CellValues(StridedArray{
          pores.data(), ElementType::f64, 3, {16, 16, 20}, {stride(0), stride(1), stride(2)}}),
      .boundary = {.west = Face::periodic(),
                   .east = Face::periodic(),
                   .bottom = Face::held(plane),
                   .top = Face::held(0)}};
  MediumSolver<double> solver(space, extents, medium, tight);
  const MediumResult result = solver.solve(space);
  expect(std::abs(result.effective_conductivity.value_or(0) - 0.5) < 1e-9 &&
             std::abs(result.tortuosity.value_or(0) - 1) < 1e-9,
         "the effective conductivity");
  expect(solver.system().residual_norm(space, solver.rhs(), solver.unknowns()) < 1e-8 &&
             solver.solver().options().rtol == tight.rtol,
         "the system of a medium");
  const Cells marks = tabulate(zero);
  solver.blank(space, marks);
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), marks);
  expect(on_host(0, 3, 4) == 0 && std::isnan(on_host(1, 3, 4)), "the cells that are out");

  medium.conductivity = plane;
  medium.boundary.bottom = Face::flux(3);
  solver.update(space, medium);
  solver.set_x(space, 0);
  expect(std::abs(solver.solve(space).max - 1.5 * 19.5) < 1e-6, "a flux into a plane's medium");
}

/// The test that runs this program reads the files.
void files() {
  const auto numbers = field_of([](Index i, Index j, Index k) { return (i * 16 + j) * 20 + k; });
  write_npy(ExecutionSpace(), "numbers.npy", numbers);
  write_vti(ExecutionSpace(), "numbers.vti", numbers, {1, 2, 3});
}

template <class Value>
Vector<Value> vector_of(std::vector<Value> values) {
  const Vector<Value> vector("vector", values.size());
  Kokkos::deep_copy(vector, Kokkos::View<Value*, Kokkos::HostSpace>(values.data(), values.size()));
  return vector;
}

struct MinPlus {
  double initial = HUGE_VAL;
  KOKKOS_FUNCTION static bool select(Flag mask) { return mask != 0; }
  KOKKOS_FUNCTION static double multiply(double entry, double x) { return entry + x; }
  KOKKOS_FUNCTION static double add(double a, double b) { return a < b ? a : b; }
};

template <class Result, class Algebra>
std::vector<Result> product(const Algebra& algebra, const MaskedOptions& options) {
  // The rows are (1 2 .), (. 3 4) and (5 . .).
  const Csr<double> matrix{vector_of<int>({0, 2, 4, 5}), vector_of<int>({0, 1, 1, 2, 0}),
                           vector_of<double>({1, 2, 3, 4, 5}), 3};
  const Vector<Result> r("r", 3);
  masked_product(ExecutionSpace(), matrix, vector_of<double>({0, 10, 1}),
                 vector_of<Flag>({0, 1, 0}), algebra, r, options);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), r);
  return {host.data(), host.data() + host.size()};
}

void masked_products() {
  using enum MaskStrategy;
  for (const MaskStrategy strategy : {automatic, thread_per_row, lanes_per_row, compaction}) {
    expect(product<double>(PlusTimes<double>{}, {strategy}) == std::vector{20.0, 0.0, 0.0},
           "PlusTimes");
    expect(product<Flag>(OrAnd{}, {strategy, true}) == std::vector<Flag>{1, 0, 0}, "OrAnd");
    expect(product<double>(MinPlus{}, {strategy}) == std::vector{HUGE_VAL, 5.0, HUGE_VAL},
           "MinPlus");
  }
}

void all() {
  operators();
  options();
  own_preconditioner_and_update();
  fixed_cells<double>(1e-12, 1e-8);
  fixed_cells<float>(1e-5, 1e-2);
  monitors_and_errors();
  media();
  scans();
  files();
  masked_products();
#ifdef STENCILCG_MPI
  const Grid grid(extents, mpi_communicator(MPI_COMM_WORLD), Patch{{0, 16}, {0, 16}});
  expect(grid.local() == extents && grid.part() == grid.surroundings(), "the part");
  expect_solved(poisson(grid), tight, "a solve on a communicator");
#endif
}

}  // namespace calls

int run_documented_calls(int argc, char** argv) {
#ifdef STENCILCG_MPI
  MPI_Init(&argc, &argv);
#endif
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    calls::all();
  }
#ifdef STENCILCG_MPI
  MPI_Finalize();
#endif
  return 0;
}
