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

typedef struct {
  int index[3];
} Cell;

/* hypre's first index runs fastest. That is k, unless its loops would then be short. */
static Cell cell(const Case* job, int i, int j, int k) {
  return job->zdim < 32 && job->zdim < job->width ? (Cell){{j, i, k}} : (Cell){{k, j, i}};
}

typedef struct {
  int i_begin, i_end, j_begin, j_end;
  double* column; /* room for the four entries of each of a column's cells */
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
  Cell bottom = cell(job, i, j, 0);
  Cell top = cell(job, i, j, n - 1);
  double* entry = s->column;
  for (int k = 0; k < n; k++) {
    *entry++ = west + east + north + south + 2 * vertical;
    *entry++ = k > 0 ? -vertical : 0;
    *entry++ = j > 0 ? -west : 0;
    *entry++ = i > 0 ? -north : 0;
  }
  HYPRE_StructMatrixSetBoxValues(s->a, bottom.index, top.index, 4, (int[]){0, 1, 2, 3}, s->column);
  for (int k = 0; k < n; k++) s->column[k] = rhs_value(job, i, j, k);
  HYPRE_StructVectorSetBoxValues(s->b, bottom.index, top.index, s->column);
}

/* How many ranks lie along i, so that their parts have the shortest rims. */
static int ranks_along_i(const Case* job, int ranks) {
  int best = 1;
  double least = INFINITY;
  for (int along_i = 1; along_i <= ranks; along_i++) {
    const double rim = (double)job->height / along_i + (double)job->width * along_i / ranks;
    if (ranks % along_i == 0 && rim <= least) best = along_i, least = rim;
  }
  return best;
}

/* The ranks split i and j. */
static System make_system(const Case* job) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int along_i = ranks_along_i(job, ranks);
  const int along_j = ranks / along_i;
  const int row = rank / along_j;
  const int column = rank % along_j;
  System s = {.i_begin = job->height * row / along_i,
              .i_end = job->height * (row + 1) / along_i,
              .j_begin = job->width * column / along_j,
              .j_end = job->width * (column + 1) / along_j,
              .column = calloc(job->zdim, 4 * sizeof(double))};
  if (s.column == NULL) fail("no memory for a column");
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &s.grid);
  HYPRE_StructGridSetExtents(s.grid, cell(job, s.i_begin, s.j_begin, 0).index,
                             cell(job, s.i_end - 1, s.j_end - 1, job->zdim - 1).index);
  HYPRE_StructGridAssemble(s.grid);

  Cell offsets[] = {cell(job, 0, 0, 0), cell(job, 0, 0, -1), cell(job, 0, -1, 0),
                    cell(job, -1, 0, 0)};
  HYPRE_StructStencilCreate(3, 4, &s.stencil);
  for (int e = 0; e < 4; e++) HYPRE_StructStencilSetElement(s.stencil, e, offsets[e].index);
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, s.grid, s.stencil, &s.a);
  HYPRE_StructMatrixSetSymmetric(s.a, 1);
  HYPRE_StructMatrixInitialize(s.a);
  HYPRE_StructVector* vectors[] = {&s.b, &s.x, &s.r};
  for (int v = 0; v < 3; v++) {
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, s.grid, vectors[v]);
    HYPRE_StructVectorInitialize(*vectors[v]);
  }
  for (int i = s.i_begin; i < s.i_end; i++) {
    for (int j = s.j_begin; j < s.j_end; j++) set_column(job, i, j, &s);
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
  free(s->column);
}

/* |b - A x| / |b|, from x itself. */
static double relative_residual(const Case* job, const System* s) {
  HYPRE_StructMatrixMatvec(1, s->a, s->x, 0, s->r);
  double squares[2] = {0, 0};
  double* const product = s->column;
  for (int i = s->i_begin; i < s->i_end; i++) {
    for (int j = s->j_begin; j < s->j_end; j++) {
      HYPRE_StructVectorGetBoxValues(s->r, cell(job, i, j, 0).index,
                                     cell(job, i, j, job->zdim - 1).index, product);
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
  create_pcg(s, 0, job->long_iterations);
  HYPRE_StructPCGSetup(s->pcg, s->a, s->b, s->x);
  const double seconds = iteration_seconds(job, iterate, s, repeats);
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
