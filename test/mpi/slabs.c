// Loops that exchange halos leave each rank's arrays, halos and all, as they do
// without stencilc: in diamonds, on thin or empty slabs, and on several threads.
// RUN: %same-on-ranks --exact --strict --slabs %s \
// RUN:   -- RANKS=3 420 21 23 -- RANKS=1 60 13 12 \
// RUN:   -- RANKS=2 OMP_NUM_THREADS=3 STENCILC_TILE=5 170 60 32 \
// RUN:   -- RANKS=4 3 9 5 | FileCheck %s
// CHECK-LABEL: on 3:
#include "probe.h"
#include <math.h>
#include <stencilc/mpi.h>
#include <string.h>

static int rank, size, total, first, rows, nx, steps;

// Each rank's values differ, also where its halos overlap its neighbours' rows.
#define GRID(name, halo) \
  double(*name)[nx] = (void *)grid((rows + 2 * halo) * nx, __COUNTER__ + 100 * rank, 0, 1)
#define SHOW(name, halo) show(#name, name, (rows + 2 * halo) * sizeof *name)
#define EACH(halo) for (int i = halo; i < rows + halo; i++) for (int j = 1; j < nx - 1; j++)
#define MEAN(u) (0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]))
#define SWAP(a, b) { __typeof__(a) old = a; a = b; b = old; }
#define SLAB(halo, periodic) stencilc_slab *slab = stencilc_slab_create(MPI_COMM_WORLD, rows, halo, periodic)

static void show(const char *name, const void *data, size_t bytes) {
  uint64_t mine = probe_hash(data, bytes), all[8];
  MPI_Gather(&mine, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  for (int other = 0; other < size && rank == 0; other++)
    printf("%s on %d: %016llx\n", name, other, (unsigned long long)all[other]);
}

// The exchange itself, against the rows' numbers in the whole grid.
static void check_exchange(int periodic) {
  SLAB(4, periodic);
  int *row = malloc((rows + 8) * sizeof *row);
  for (int i = -4; i < rows + 4; i++) {
    int wall = !periodic && ((i < 0 && rank == 0) || (i >= rows && rank == size - 1));
    row[4 + i] = (i >= 0 && i < rows) || wall ? first + i : 9999;
  }
  stencilc_slab_exchange(slab, row, sizeof *row);
  for (int i = -4; i < rows + 4; i++)
    if (row[4 + i] != (periodic ? (first + i + 4 * total) % total : first + i))
      abort();
  stencilc_slab_destroy(slab);
}

// Each rank has its own parameters, weights and colours, and the outer ones
// drive the walls.
// CHECK-NEXT: :[[@LINE+6]] strategy=partial-diamond {{.*}} ranks=3 rank=0 rows=70
static void own_parameters(const double *weight) {
  SLAB(1, 0);
  GRID(u, 1); GRID(v, 1); GRID(c, 1);
  double time = rank;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, u, sizeof *u);
    if (rank == 0)
      for (int j = 0; j < nx; j++)
        u[0][j] = u[1][j] + 0.01 * t;
    EACH(1) v[i][j] = *weight * c[i + 1][j] * MEAN(u) + 0.001 * (first + i) * time;
    time = 0.5 * time + 1;
    SWAP(u, v)
  }
  SHOW(u, 1); SHOW(v, 1);
}

// The exchange comes last, so the first step reads what the halos held before.
// CHECK-NEXT: :[[@LINE+5]] strategy=partial-diamond
static void periodic_wave(void) {
  SLAB(2, 1);
  GRID(older, 2); GRID(now, 2); GRID(next, 2);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    EACH(2) next[i][j] = now[i][j] - 0.5 * older[i][j] + 0.1 * (now[i - 2][j] + now[i + 2][j + 1]);
    stencilc_slab_exchange(slab, next, sizeof *next);
    double(*spare)[nx] = older;
    older = now, now = next, next = spare;
  }
  SHOW(older, 2); SHOW(now, 2); SHOW(next, 2);
}

// CHECK-NEXT: :[[@LINE+6]] strategy=partial-diamond
static void red_black(void) {
  SLAB(1, 0);
  GRID(u, 1);
  double sum = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int colour = 0; colour < 2; colour++) {
      stencilc_slab_exchange(slab, u, sizeof *u);
      EACH(1) if ((first + i + j) % 2 == colour) u[i][j] = MEAN(u);
    }
    sum = 0;
    EACH(1) sum += u[i][j];
  }
  SHOW(u, 1); show("sum", &sum, sizeof sum);
}

// A copy-back that covers the halos, and a source that one rank has.
// CHECK-NEXT: :[[@LINE+6]] strategy=partial-diamond
static void copy_back(void) {
  SLAB(1, 0);
  GRID(u, 1); GRID(v, 1);
  int source = total / 2 - first + 1, here = source >= 1 && source <= rows;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    if (size > 1)
      stencilc_slab_exchange(slab, u, sizeof *u);
    EACH(1) v[i][j] = MEAN(u);
    if (here)
      v[source][3] += 0.1 * t;
    memcpy(u, v, (rows + 2) * sizeof *u);
  }
  SHOW(u, 1); SHOW(v, 1);
}

// CHECK-NEXT: :[[@LINE+7]] strategy=partial-diamond
static void structs(void) {
  SLAB(1, 1);
  struct cell { float e, h, weight; } (*c)[nx] = malloc((rows + 2) * sizeof *c);
  FILL((float *)c, (rows + 2) * nx * 3, rank, 0, 0.5);
  int n = nx;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, c, n * sizeof **c);
    EACH(1) c[i][j].h += c[i + 1][j].weight * (c[i + 1][j].e - c[i][j].e);
    stencilc_slab_exchange(slab, c, n * sizeof **c);
    EACH(1) c[i][j].e += 0.3f * (c[i][j].h - c[i - 1][j].h);
  }
  SHOW(c, 1);
}

// One dimension, with levels picked by parity. Only the last rank has a reason
// to stop in the middle.
// CHECK-NEXT: :[[@LINE+5]] strategy=partial-diamond {{.*}} steps=23
static void line(void) {
  SLAB(1, 0);
  double(*a)[rows + 2] = (void *)grid(2 * (rows + 2), rank, 0, 1), seen = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, a[t % 2], sizeof(double));
    for (int i = 1; i <= rows; i++)
      a[(t + 1) % 2][i] = 0.3 * a[t % 2][i - 1] + 0.7 * a[t % 2][i + 1];
    if (rank == size - 1 && t % 9 == 4)
      a[t % 2][rows] = seen += rand() % 2;
  }
  show("a", a, 2 * sizeof *a);
}

// CHECK-NEXT: :[[@LINE+8]] strategy=partial-diamond
static void receivers(void) {
  SLAB(1, 0);
  double *p = grid((rows + 2) * nx, rank, 0, 1), *q = grid((rows + 2) * nx, 9, 0, 1);
  double *traces = grid(steps * rows, 1, 0, 1);
  int *where = malloc((rows + 1) * sizeof *where);
  for (int r = 0; r < rows; r++) where[r] = (rows - r) * nx + 1 + r % (nx - 2);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, p, nx * sizeof *p);
    EACH(1) q[i * nx + j] = 0.4 * (p[(i - 1) * nx + j] + p[(i + 1) * nx + j]) - 0.1 * q[i * nx + j];
    for (int r = 0; r < rows; r++)
      traces[t * rows + r] = q[where[r]];
    SWAP(p, q)
  }
  show("p", p, (rows + 2) * nx * sizeof *p); show("traces", traces, steps * rows * sizeof *p);
}

static double **row_table(int seed) {
  double **table = malloc((rows + 2) * sizeof *table), *cells = grid((rows + 2) * nx, seed, 0, 1);
  for (int i = 0; i < rows + 2; i++)
    table[i] = cells + i * nx;
  return table;
}

// CHECK-NEXT: :[[@LINE+5]] strategy=partial-diamond
static void row_pointers(void) {
  SLAB(1, 0);
  double **u = row_table(rank), **v = row_table(rank + 9), **c = row_table(rank + 20);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, &u[0][0], nx * sizeof **u);
    EACH(1) v[i][j] = c[i][j] * MEAN(u);
    SWAP(u, v)
  }
  show("u", *u, (rows + 2) * nx * sizeof **u); show("v", *v, (rows + 2) * nx * sizeof **v);
}

// The last rank's arrays overlap, so it alone runs the loop as written.
// CHECK-NEXT: :[[@LINE+7]] strategy=sweep {{.*}} not-tiled=as-written
static void one_guard_fails(void) {
  SLAB(1, 0);
  GRID(u, 1); GRID(v, 1);
  if (rank == size - 1)
    v = u;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, u, sizeof *u);
    EACH(1) v[i][j] = MEAN(u);
    SWAP(u, v)
  }
  SHOW(u, 1); SHOW(v, 1);
}

// CHECK: strategy=original {{.*}} rank=2 {{.*}} reason=overlap
// CHECK-LABEL: on 1:
// CHECK-LABEL: on 2:
// CHECK-NEXT: strategy=partial-diamond {{.*}} threads=3
// CHECK-LABEL: on 4:
// CHECK: rows=0
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  total = ARG(1), nx = ARG(2), steps = ARG(3);
  // Each rank has more rows than the one before.
  first = total * rank * (rank + 1) / (size * (size + 1));
  rows = total * (rank + 1) * (rank + 2) / (size * (size + 1)) - first;
  check_exchange(0);
  check_exchange(1);
  own_parameters(grid(1, rank, 0.9, 1));
  periodic_wave();
  red_black();
  copy_back();
  structs();
  line();
  receivers();
  row_pointers();
  one_guard_fails();
  MPI_Finalize();
}
