// The heat equation in AXES dimensions, with a slab on each rank:
//   slabs ROWS SIZE STEPS
// A row has SIZE points along each further axis. -DOWN_EXCHANGE passes the
// halos by hand. Rank 0 prints the slowest rank's seconds, the bytes of a slab,
// the most that a rank's memory grew in the loop, and a checksum.
#include <stencilc/mpi.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static long peak_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc != 4) {
    fprintf(stderr, "usage: %s ROWS SIZE STEPS\n", argv[0]);
    return 2;
  }
  int rank, size, n = atoi(argv[2]), steps = atoi(argv[3]);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  long long first;
  long rows = stencilc_slab_divide(MPI_COMM_WORLD, atol(argv[1]), 1, &first);
  stencilc_slab *slab = stencilc_slab_create(MPI_COMM_WORLD, rows, 1, 0);
  long row = AXES == 3 ? (long)n * n : AXES == 2 ? n : 1;
  double *u = malloc((rows + 2) * row * sizeof *u);
  double *v = malloc((rows + 2) * row * sizeof *v);
  for (long k = 0; k < (rows + 2) * row; k++)
    u[k] = v[k] = 1 + (first * row + k) % 97 / 97.0;
#ifdef OWN_EXCHANGE
  int below = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  int above = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
#endif

  long before = peak_bytes();
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
#pragma stencil
  for (int t = 0; t < steps; t++) {
#ifdef OWN_EXCHANGE
    MPI_Sendrecv(u + row, row, MPI_DOUBLE, below, 0, u + (rows + 1) * row, row,
                 MPI_DOUBLE, above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(u + rows * row, row, MPI_DOUBLE, above, 0, u, row, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
    stencilc_slab_exchange(slab, u, row * sizeof *u);
#endif
    for (long i = 1; i <= rows; i++) {
#if AXES == 1
      v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
#elif AXES == 2
      for (long j = 1; j < n - 1; j++) {
        long p = i * n + j;
        v[p] = 0.5 * u[p] + 0.125 * (u[p - n] + u[p + n] + u[p - 1] + u[p + 1]);
      }
#else
      for (long j = 1; j < n - 1; j++)
        for (long k = 1; k < n - 1; k++) {
          long p = i * row + j * n + k;
          v[p] = 0.4 * u[p] + 0.1 * (u[p - row] + u[p + row] + u[p - n] +
                                     u[p + n] + u[p - 1] + u[p + 1]);
        }
#endif
    }
    double *old = u;
    u = v;
    v = old;
  }
  double mine[3] = {MPI_Wtime() - start, 2.0 * (rows + 2) * row * sizeof *u,
                    peak_bytes() - before};

  double most[3];
  uint64_t part = 0, sum = 0, bits;
  for (long k = row; k < (rows + 1) * row; k++) {
    memcpy(&bits, &u[k], sizeof bits);
    part += bits * (2 * (first * row + k) + 1);
  }
  MPI_Reduce(mine, most, 3, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  MPI_Reduce(&part, &sum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%f %.0f %.0f %llx\n", most[0], most[1], most[2],
           (unsigned long long)sum);
  stencilc_slab_destroy(slab);
  MPI_Finalize();
}
