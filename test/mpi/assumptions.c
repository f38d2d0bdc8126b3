// The compiler's hyperplanes rest on assumptions about the exchanges. The ranks
// check them, and use steeper hyperplanes or sweeps where they fail.
// RUN: %same-on-ranks --exact --strict --slabs %s \
// RUN:   -- RANKS=3 STENCILC_TILE=8 120 9 24 | FileCheck %s
#include "probe.h"
#include <stencilc/mpi.h>

static int rank, size, rows, nx, steps;

#define GRID(name) double(*name)[nx] = (void *)grid((rows + 2) * nx, __COUNTER__ + 100 * rank, 0, 1)
#define EACH for (int i = 1; i <= rows; i++) for (int j = 1; j < nx - 1; j++)
#define MEAN(u) (0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]))
#define SWAP(a, b) { __typeof__(a) old = a; a = b; b = old; }

static void show(const void *data) {
  uint64_t mine = probe_hash(data, (rows + 2) * nx * sizeof(double)), all[8];
  MPI_Gather(&mine, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  for (int other = 0; other < size && rank == 0; other++)
    printf("%016llx\n", (unsigned long long)all[other]);
}

// Nothing ties `field` to an array, so it is assumed to be the written one. Only
// the last rank's is ever another.
// CHECK:      :[[@LINE+7]] strategy=partial-diamond
// CHECK-NEXT: :[[@LINE+6]] strategy=sweep {{.*}} rank=0 {{.*}} not-tiled=field
static void opaque_field(stencilc_slab *slab, int exchanges_weights) {
  GRID(u); GRID(c);
  void *volatile chosen = exchanges_weights ? c : u;
  void *field = chosen;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, field, sizeof *u);
    EACH if ((i + j + t) % 2) u[i][j] = c[i + 1][j] * MEAN(u);
  }
  show(u); show(c);
}

// The exchanged pointer names the array that is assumed in step 0 only.
// CHECK-NEXT: :[[@LINE+7]] strategy=sweep {{.*}} not-tiled=field
static void wrong_in_odd_steps(stencilc_slab *slab) {
  GRID(u); GRID(v); GRID(c);
  void *volatile chosen = c;
  void *weights = chosen;
  double(*first)[nx] = u;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, t % 2 ? weights : u, sizeof *u);
    EACH v[i][j] = c[i + 1][j] * MEAN(u);
    SWAP(u, v)
  }
  show(first); show(c);
}

// A Neumann condition after the sweep leaves the slope at 1 if it is applied at
// the ends of the grid. At an interface, even on one rank only, the next exchange
// depends on it. The diamonds are then steeper, so wider than they are tall.
// CHECK-NEXT: :[[@LINE+6]] strategy=partial-diamond tile=8x8x
// CHECK-NEXT: :[[@LINE+5]] strategy=partial-diamond tile=8x16x
// CHECK-NEXT: :[[@LINE+4]] strategy=partial-diamond tile=8x16x
static void neumann(stencilc_slab *slab, int low, int high) {
  GRID(u); GRID(v);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, u, sizeof *u);
    EACH v[i][j] = MEAN(u);
    if (low)
      for (int j = 0; j < nx; j++) v[0][j] = v[1][j];
    if (high)
      for (int j = 0; j < nx; j++) v[rows + 1][j] = v[rows][j];
    SWAP(u, v)
  }
  show(u); show(v);
}

// The local copies are assumed not to run. One rank that makes them is enough to
// make all sweep.
// CHECK-NEXT: :[[@LINE+5]] strategy=partial-diamond tile=8x8x
// CHECK-NEXT: :[[@LINE+4]] strategy=sweep {{.*}} not-tiled=no-diamonds
static void local_period(stencilc_slab *slab, int copies) {
  GRID(u); GRID(v);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, u, sizeof *u);
    if (copies) {
      for (int j = 0; j < nx; j++) u[0][j] = u[rows][j];
      for (int j = 0; j < nx; j++) u[rows + 1][j] = u[1][j];
    }
    EACH v[i][j] = MEAN(u);
    SWAP(u, v)
  }
  show(u); show(v);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  rows = ARG(1), nx = ARG(2), steps = ARG(3);
  stencilc_slab *slab = stencilc_slab_create(MPI_COMM_WORLD, rows, 1, 0);
  const int last = rank == size - 1;
  opaque_field(slab, 0);
  opaque_field(slab, last);
  wrong_in_odd_steps(slab);
  neumann(slab, rank == 0, last);
  neumann(slab, 1, 1);
  neumann(slab, rank == 0 || last, last);
  local_period(slab, 0);
  local_period(slab, last);
  stencilc_slab_destroy(slab);
  MPI_Finalize();
}
