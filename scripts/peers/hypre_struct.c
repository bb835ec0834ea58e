/* Times hypre's structured PCG, and prints one line of JSON for each case.
 *
 * usage: hypre_struct REPEATS cg CASE...               an iteration of plain CG
 *        hypre_struct REPEATS R,A,S[/R,A,S]... CASE... set-up and solve with PFMG, to 1e-8
 *
 * R, A and S are PFMG's relaxation type, its coarse-operator (RAP) type, and whether it skips
 * relaxations. Each setting is tried once, and the fastest that converges is repeated.
 */
#include <HYPRE_struct_ls.h>
#include <math.h>

#include "driver.h"

static const double rtol = 1e-8;

/* hypre's first index runs fastest, so a cell is (k, j, i). */
typedef struct {
  int low[3], high[3];
  HYPRE_StructGrid grid;
  HYPRE_StructStencil stencil;
  HYPRE_StructMatrix a;
  HYPRE_StructVector b, x, r;
  HYPRE_StructSolver pcg;
} System;

static int clamp(int i, int n) { return i < 0 ? 0 : i >= n ? n - 1 : i; }

static double conductivity(const Case* job, int i, int j) {
  if (strcmp(job->problem, "jump") != 0) return 1;
  const int block = clamp(i, job->height) * 7 / job->height + clamp(j, job->width) * 5 / job->width;
  return block % 2 ? 1e4 : 1;
}

static double face(double a, double b) { return 2 * a * b / (a + b); }

static void set_column(const Case* job, int i, int j, const System* s) {
  const int n = job->zdim;
  const double c = conductivity(job, i, j);
  const double vertical = strcmp(job->problem, "aniso") == 0 ? 100 * c : c;
  const double west = face(c, conductivity(job, i, j - 1));
  const double east = face(c, conductivity(job, i, j + 1));
  const double north = face(c, conductivity(job, i - 1, j));
  const double south = face(c, conductivity(job, i + 1, j));
  double entries[n][4];
  double rhs[n];
  for (int k = 0; k < n; k++) {
    entries[k][0] = west + east + north + south + 2 * vertical;
    entries[k][1] = k > 0 ? -vertical : 0;
    entries[k][2] = j > 0 ? -west : 0;
    entries[k][3] = i > 0 ? -north : 0;
    rhs[k] = rhs_value(job, i, j, k);
  }
  int bottom[] = {0, j, i};
  int top[] = {n - 1, j, i};
  HYPRE_StructMatrixSetBoxValues(s->a, bottom, top, 4, (int[]){0, 1, 2, 3}, entries[0]);
  HYPRE_StructVectorSetBoxValues(s->b, bottom, top, rhs);
}

/* The ranks split i and j. */
static System make_system(const Case* job) {
  int rank = 0;
  int ranks = 0;
  int parts[2] = {0, 0};
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, parts);
  const int row = rank / parts[1];
  const int column = rank % parts[1];
  System s = {.low = {0, job->width * column / parts[1], job->height * row / parts[0]},
              .high = {job->zdim - 1, job->width * (column + 1) / parts[1] - 1,
                       job->height * (row + 1) / parts[0] - 1}};
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &s.grid);
  HYPRE_StructGridSetExtents(s.grid, s.low, s.high);
  HYPRE_StructGridAssemble(s.grid);

  int offsets[4][3] = {{0, 0, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
  HYPRE_StructStencilCreate(3, 4, &s.stencil);
  for (int e = 0; e < 4; e++) HYPRE_StructStencilSetElement(s.stencil, e, offsets[e]);
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, s.grid, s.stencil, &s.a);
  HYPRE_StructMatrixSetSymmetric(s.a, 1);
  HYPRE_StructMatrixInitialize(s.a);
  HYPRE_StructVector* vectors[] = {&s.b, &s.x, &s.r};
  for (int v = 0; v < 3; v++) {
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, s.grid, vectors[v]);
    HYPRE_StructVectorInitialize(*vectors[v]);
  }
  for (int i = s.low[2]; i <= s.high[2]; i++) {
    for (int j = s.low[1]; j <= s.high[1]; j++) set_column(job, i, j, &s);
  }
  HYPRE_StructMatrixAssemble(s.a);
  for (int v = 0; v < 3; v++) HYPRE_StructVectorAssemble(*vectors[v]);
  return s;
}

static void destroy_system(const System* s) {
  HYPRE_StructVectorDestroy(s->r);
  HYPRE_StructVectorDestroy(s->x);
  HYPRE_StructVectorDestroy(s->b);
  HYPRE_StructMatrixDestroy(s->a);
  HYPRE_StructStencilDestroy(s->stencil);
  HYPRE_StructGridDestroy(s->grid);
}

/* |b - A x| / |b|, from x itself. */
static double relative_residual(const Case* job, const System* s) {
  HYPRE_StructMatrixMatvec(1, s->a, s->x, 0, s->r);
  double squares[2] = {0, 0};
  double product[job->zdim];
  for (int i = s->low[2]; i <= s->high[2]; i++) {
    for (int j = s->low[1]; j <= s->high[1]; j++) {
      HYPRE_StructVectorGetBoxValues(s->r, (int[]){0, j, i}, (int[]){job->zdim - 1, j, i}, product);
      for (int k = 0; k < job->zdim; k++) {
        const double b = rhs_value(job, i, j, k);
        squares[0] += (b - product[k]) * (b - product[k]);
        squares[1] += b * b;
      }
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sqrt(squares[0] / squares[1]);
}

static void create_pcg(System* s, double tolerance, int max_iterations) {
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &s->pcg);
  HYPRE_StructPCGSetTol(s->pcg, tolerance);
  HYPRE_StructPCGSetMaxIter(s->pcg, max_iterations);
  HYPRE_StructPCGSetTwoNorm(s->pcg, 1);
}

/* Returns the iterations of its last solve. */
static int destroy_pcg(const System* s) {
  int iterations = 0;
  HYPRE_StructPCGGetNumIterations(s->pcg, &iterations);
  HYPRE_StructPCGDestroy(s->pcg);
  return iterations;
}

static double iterate(void* system, int iterations) {
  const System* s = system;
  HYPRE_StructPCGSetMaxIter(s->pcg, iterations);
  HYPRE_StructVectorSetConstantValues(s->x, 0);
  const double start = start_clock();
  HYPRE_StructPCGSolve(s->pcg, s->a, s->b, s->x);
  return seconds_since(start);
}

static void time_iteration(const Case* job, System* s, int repeats) {
  create_pcg(s, 0, long_iterations);
  HYPRE_StructPCGSetup(s->pcg, s->a, s->b, s->x);
  const double seconds = iteration_seconds(iterate, s, repeats);
  print_row(job, "Struct", seconds, destroy_pcg(s), relative_residual(job, s));
}

typedef struct {
  int relax, rap, skip;
  int iterations;
  double seconds, residual;
} Trial;

static void solve_with_pfmg(const Case* job, System* s, Trial* trial) {
  HYPRE_StructVectorSetConstantValues(s->x, 0);
  const double start = start_clock();
  HYPRE_StructSolver pfmg = NULL;
  HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &pfmg);
  HYPRE_StructPFMGSetMaxIter(pfmg, 1);
  HYPRE_StructPFMGSetTol(pfmg, 0);
  HYPRE_StructPFMGSetZeroGuess(pfmg);
  HYPRE_StructPFMGSetRelaxType(pfmg, trial->relax);
  HYPRE_StructPFMGSetRAPType(pfmg, trial->rap);
  HYPRE_StructPFMGSetSkipRelax(pfmg, trial->skip);
  create_pcg(s, rtol, 100);
  HYPRE_StructPCGSetPrecond(s->pcg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, pfmg);
  HYPRE_StructPCGSetup(s->pcg, s->a, s->b, s->x);
  HYPRE_StructPCGSolve(s->pcg, s->a, s->b, s->x);
  trial->seconds = seconds_since(start);
  trial->iterations = destroy_pcg(s);
  trial->residual = relative_residual(job, s);
  HYPRE_StructPFMGDestroy(pfmg);
}

static int converged(const Trial* trial) { return trial->residual <= 2 * rtol; }

static void time_solution(const Case* job, System* s, const char* settings, int repeats) {
  Trial best = {.seconds = INFINITY, .residual = INFINITY};
  for (const char* next = settings; next != NULL; next = strchr(next + 1, '/')) {
    Trial trial = {0};
    if (sscanf(next + (*next == '/'), "%d,%d,%d", &trial.relax, &trial.rap, &trial.skip) != 3) {
      fail("a PFMG setting is RELAX,RAP,SKIP");
    }
    solve_with_pfmg(job, s, &trial);
    if (!converged(&best) || (converged(&trial) && trial.seconds < best.seconds)) best = trial;
  }
  double samples[max_samples] = {best.seconds};
  int count = 1;
  for (double spent = best.seconds;
       count < max_samples && (count < repeats || spent < least_seconds); spent += best.seconds) {
    solve_with_pfmg(job, s, &best);
    samples[count++] = best.seconds;
  }
  char setting[64];
  snprintf(setting, sizeof setting, "PFMG %d,%d,%d", best.relax, best.rap, best.skip);
  print_row(job, setting, median(samples, count), best.iterations, best.residual);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc < 4) fail("usage: hypre_struct REPEATS cg|RELAX,RAP,SKIP[/...] CASE...");
  HYPRE_Init();
  const int repeats = atoi(argv[1]);
  for (int arg = 3; arg < argc; arg++) {
    const Case job = parse_case(argv[arg]);
    System system = make_system(&job);
    if (strcmp(argv[2], "cg") == 0) {
      time_iteration(&job, &system, repeats);
    } else {
      time_solution(&job, &system, argv[2], repeats);
    }
    destroy_system(&system);
  }
  HYPRE_Finalize();
  return MPI_Finalize();
}
