// A zone and a halo of more than 2 GiB arrive whole. It needs 11 GB of memory.
// REQUIRES: slow
// RUN: stencil-cc -Xstencilc --mpi -O2 %s -o %t
// RUN: env STENCILC_LOG=1 STENCILC_TILE=2 %mpirun -n 2 %t 2>&1 | FileCheck %s
// Rank 1 sends two zones, each 20 rows of 108 million bytes.
// CHECK: strategy=partial-diamond {{.*}} rank=1 rows=16 messages=2 bytes=4320000000
#include <stdlib.h>
#include <stencilc/mpi.h>

// Each step moves the values up by a row, from rank 0's last to rank 1's second.
static void zone(int rank) {
  long rows = 16, n = 108000000;
  stencilc_slab *slab = stencilc_slab_create(MPI_COMM_WORLD, rows, 1, 0);
  unsigned char(*u)[n] = calloc(rows + 2, n), (*v)[n] = calloc(rows + 2, n);
  for (long j = 0; j < n && rank == 0; j++)
    u[rows][j] = j % 251;
#pragma stencil
  for (int t = 0; t < 2; t++) {
    stencilc_slab_exchange(slab, u, sizeof *u);
    for (long i = 1; i <= rows; i++)
      for (long j = 0; j < n; j++)
        v[i][j] = u[i - 1][j] | u[i + 1][j] >> 8;
    unsigned char(*old)[n] = u;
    u = v, v = old;
  }
  for (long j = 0; j < n; j++)
    if (u[2][j] != (rank ? j % 251 : 0) || u[rows][j] != 0)
      abort();
  free(u);
  free(v);
}

static void halo(int rank) {
  size_t n = (1u << 28) + 1001;
  size_t(*u)[n] = calloc(3, sizeof *u);
  for (size_t j = 0; j < n; j++)
    u[1][j] = 2 * j + rank;
  stencilc_slab_exchange(stencilc_slab_create(MPI_COMM_WORLD, 1, 1, 0), u, sizeof *u);
  for (size_t j = 0; j < n; j++)
    if (u[rank ? 0 : 2][j] != 2 * j + !rank)
      abort();
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  zone(rank);
  halo(rank);
  MPI_Finalize();
}
