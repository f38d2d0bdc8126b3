// A loop that exchanges halos by hand gets sweeps and a hint, and --mpi leaves
// a program that starts MPI itself to run on every rank.
// RUN: %same-on-ranks --exact --slabs --ranks=3 %s -- 4 2>&1 | FileCheck %s
#include "probe.h"
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size, n = 30000, steps = ARG(1);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double *u = grid(n + 2, rank, 0, 1), *v = grid(n + 2, rank, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+3]]:7: warning: stencil only swept: 'MPI_Sendrecv' passes messages between steps [own-exchange]
    // CHECK-NEXT: note: {{.*}} call stencilc_slab_exchange from <stencilc/mpi.h> instead
    if (rank > 0)
      MPI_Sendrecv(u + 1, 1, MPI_DOUBLE, rank - 1, 0, u, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank + 1 < size)
      MPI_Sendrecv(u + n, 1, MPI_DOUBLE, rank + 1, 0, u + n + 1, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    // CHECK-COUNT-12: :[[@LINE+1]] strategy=sweep {{.*}} not-spread=own-mpi
    for (int i = 1; i <= n; i++)
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
  if (rank == 1)
    DUMP(u, 50);
  MPI_Finalize();
}
