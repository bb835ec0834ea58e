/* Times an iteration of PETSc's CG on the assembled Laplacian, and prints one line of JSON for each
 * case. It tries AIJ and SBAIJ storage, each with two reductions an iteration and with one, and
 * times the fastest. With bicgstab it times BCGS on AIJ.
 *
 * usage: petsc_cg REPEATS cg|bicgstab CASE...
 */
#include <petscdmda.h>
#include <petscksp.h>

#include "driver.h"

/* PETSc's first index runs fastest, so its (i, j, k) is stencilcg's (k, j, i). */
static void set_row(Mat a, MatStencil row, const Case* job) {
  const int steps[7][3] = {{0, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {0, -1, 0},
                           {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
  MatStencil columns[7];
  PetscScalar values[7];
  PetscInt count = 0;
  for (int s = 0; s < 7; s++) {
    const MatStencil at = {
        .i = row.i + steps[s][0], .j = row.j + steps[s][1], .k = row.k + steps[s][2]};
    if (at.i < 0 || at.j < 0 || at.k < 0) continue;
    if (at.i >= job->zdim || at.j >= job->width || at.k >= job->height) continue;
    columns[count] = at;
    values[count++] = s == 0 ? 6 : -1;
  }
  MatSetValuesStencil(a, 1, &row, count, columns, values, INSERT_VALUES);
}

static Mat assemble(const Case* job, DM grid, MatType type, Vec b) {
  Mat a = NULL;
  DMDALocalInfo own;
  PetscScalar*** rhs = NULL;
  DMSetMatType(grid, type);
  DMCreateMatrix(grid, &a);
  if (strcmp(type, MATSBAIJ) == 0) MatSetOption(a, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE);
  DMDAGetLocalInfo(grid, &own);
  DMDAVecGetArray(grid, b, &rhs);
  for (PetscInt k = own.zs; k < own.zs + own.zm; k++) {
    for (PetscInt j = own.ys; j < own.ys + own.ym; j++) {
      for (PetscInt i = own.xs; i < own.xs + own.xm; i++) {
        set_row(a, (MatStencil){.i = i, .j = j, .k = k}, job);
        rhs[k][j][i] = rhs_value(job, k, j, i);
      }
    }
  }
  DMDAVecRestoreArray(grid, b, &rhs);
  MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY);
  MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
  return a;
}

typedef struct {
  KSP cg;
  Vec b, x;
  char setting[32];
} Solver;

static Solver make_solver(Mat a, MatType type, KSPType method, PetscBool single_reduction, Vec b,
                          Vec x) {
  Solver solver = {.b = b, .x = x};
  PC preconditioner = NULL;
  KSPCreate(PETSC_COMM_WORLD, &solver.cg);
  KSPSetOperators(solver.cg, a, a);
  KSPSetType(solver.cg, method);
  KSPCGUseSingleReduction(solver.cg, single_reduction);
  KSPGetPC(solver.cg, &preconditioner);
  PCSetType(preconditioner, PCNONE);
  /* Without a preconditioner this is |r|, and it costs no further reduction. */
  if (strcmp(method, KSPCG) == 0) KSPSetNormType(solver.cg, KSP_NORM_NATURAL);
  snprintf(solver.setting, sizeof solver.setting, "%s%s", type,
           single_reduction ? ", single reduction" : "");
  return solver;
}

static double iterate(void* context, int iterations) {
  const Solver* solver = context;
  KSPSetTolerances(solver->cg, 0, 0, PETSC_MAX_REAL, iterations);
  const double start = start_clock();
  KSPSolve(solver->cg, solver->b, solver->x);
  return seconds_since(start);
}

static Solver fastest_solver(const Case* job, KSPType method, DM grid, Vec b, Vec x) {
  const MatType types[] = {MATAIJ, MATSBAIJ};
  /* BiCGStab is for matrices that SBAIJ cannot hold, and has no single reduction. */
  const int choices = strcmp(method, KSPCG) == 0 ? 2 : 1;
  Solver best = {0};
  double best_seconds = PETSC_MAX_REAL;
  for (int t = 0; t < choices; t++) {
    Mat a = assemble(job, grid, types[t], b);
    for (int single = 0; single < choices; single++) {
      Solver solver = make_solver(a, types[t], method, single ? PETSC_TRUE : PETSC_FALSE, b, x);
      iterate(&solver, 1);
      const double seconds =
          median_seconds(iterate, &solver, job->short_iterations, 1, least_seconds / 5);
      KSPDestroy(seconds < best_seconds ? &best.cg : &solver.cg);
      if (seconds < best_seconds) {
        best = solver;
        best_seconds = seconds;
      }
    }
    MatDestroy(&a); /* a solver keeps its own reference */
  }
  return best;
}

static void time_iteration(const Case* job, KSPType method, int repeats) {
  DM grid = NULL;
  Vec b = NULL;
  Vec x = NULL;
  Vec r = NULL;
  DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE,
               DMDA_STENCIL_STAR, job->zdim, job->width, job->height, PETSC_DECIDE, PETSC_DECIDE,
               PETSC_DECIDE, 1, 1, NULL, NULL, NULL, &grid);
  DMSetUp(grid);
  /* This skips an assembly of zeros. */
  DMSetMatrixPreallocateOnly(grid, PETSC_TRUE);
  DMCreateGlobalVector(grid, &b);
  VecDuplicate(b, &x);
  VecDuplicate(b, &r);
  Solver solver = fastest_solver(job, method, grid, b, x);
  const double seconds = iteration_seconds(job, iterate, &solver, repeats);

  Mat a = NULL;
  PetscInt iterations = 0;
  PetscReal b_norm = 0;
  PetscReal r_norm = 0;
  KSPGetIterationNumber(solver.cg, &iterations);
  KSPGetOperators(solver.cg, &a, NULL);
  MatResidual(a, b, x, r);
  VecNorm(b, NORM_2, &b_norm);
  VecNorm(r, NORM_2, &r_norm);
  print_row(job, solver.setting, seconds, (int)iterations, r_norm / b_norm);

  KSPDestroy(&solver.cg);
  VecDestroy(&r);
  VecDestroy(&x);
  VecDestroy(&b);
  DMDestroy(&grid);
}

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  /* Any error ends the run, so no call's result needs a look. */
  PetscCall(PetscPushErrorHandler(PetscMPIAbortErrorHandler, NULL));
  if (argc < 4) fail("usage: petsc_cg REPEATS cg|bicgstab CASE...");
  for (int arg = 3; arg < argc; arg++) {
    const Case job = parse_case(argv[arg]);
    if (strcmp(job.problem, "poisson") != 0) fail("petsc_cg has only the problem poisson");
    time_iteration(&job, strcmp(argv[2], "cg") == 0 ? KSPCG : KSPBCGS, atoi(argv[1]));
  }
  return PetscFinalize();
}
