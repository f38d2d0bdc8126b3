// A rank whose neighbour exchanges halos outside the marked loop does not wait for ever.
// RUN: stencil-cc -Xstencilc --mpi %s -o %t
// RUN: not %mpirun -n 2 %t 2>&1 | grep 'run the same marked loop on every rank'
#include <stencilc/mpi.h>

int main(void) {
  static double a[202], b[202];
  double *u = a, *v = b;
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  stencilc_slab *slab = stencilc_slab_create(MPI_COMM_WORLD, 200, 1, 0);
  if (rank == 0)
    stencilc_slab_exchange(slab, u, sizeof *u);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    stencilc_slab_exchange(slab, u, sizeof *u);
    for (int i = 1; i <= 200; i++)
      v[i] = 0.3 * (u[i - 1] + u[i] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
  MPI_Finalize();
}
