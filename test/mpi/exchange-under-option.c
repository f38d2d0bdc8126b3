// A loop whose messages are all under one test is tiled where that fails, and
// is swept where it holds.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-on-ranks --exact --slabs --ranks=1 %s -- 4 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: %same-on-ranks --exact --slabs --ranks=3 %s -- 4 2>&1 | FileCheck %s --check-prefix=THREE
#include "probe.h"
#include <mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size, n = 30000, steps = ARG(1);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double *u = grid(n + 2, rank, 0, 1), *v = grid(n + 2, rank, 0, 1);
#pragma stencil
  // ALONE: :[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++) {
    if (size > 1) {
      if (rank > 0)
        MPI_Sendrecv(u + 1, 1, MPI_DOUBLE, rank - 1, 0, u, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (rank + 1 < size)
        MPI_Sendrecv(u + n, 1, MPI_DOUBLE, rank + 1, 0, u + n + 1, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    // THREE-COUNT-12: :[[@LINE+1]] strategy=sweep
    for (int i = 1; i <= n; i++)
      v[i] = 0.5 * u[i - 1] * u[i + 1] + 0.2;
    double *old = u;
    u = v, v = old;
  }
  if (rank == size / 2)
    DUMP(u, 50);
  MPI_Finalize();
}
