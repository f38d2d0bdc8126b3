// heat_serial.c with a slab of the planes on each rank:
//
//   stencil-cc -Xstencilc --mpi -O3 -march=native heat_slabs.c -o heat
//   mpirun -n 4 ./heat
#include "heat.h"

#include <stencilc/mpi.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int planes, n, steps, rank;
  read_sizes(argc, argv, &planes, &n, &steps);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  long long before;
  int mine = stencilc_slab_divide(MPI_COMM_WORLD, planes, 1, &before);
  stencilc_slab *slab = stencilc_slab_create(MPI_COMM_WORLD, mine, 1, 0);
  double(*u)[n][n] = zeros(mine + 2, sizeof *u);
  double(*v)[n][n] = zeros(mine + 2, sizeof *v);
  for (int i = 0; i < mine + 2; i++) {
    fill_plane(*u[i], n, before + i);
    fill_plane(*v[i], n, before + i);
  }

#pragma stencil
  for (int t = 0; t < steps; t++) {
    stencilc_slab_exchange(slab, u, sizeof *u);
    for (int i = 1; i <= mine; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = 0.4 * u[i][j][k] +
                       0.1 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                              u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    double(*old)[n][n] = u;
    u = v;
    v = old;
  }

  uint64_t part = 0, sum = 0;
  for (int i = 1; i <= mine; i++)
    part += check_plane(*u[i], n, before + i);
  MPI_Reduce(&part, &sum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("checksum %016llx\n", (unsigned long long)sum);
  stencilc_slab_destroy(slab);
  MPI_Finalize();
}
