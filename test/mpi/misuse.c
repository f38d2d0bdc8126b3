// A wrong argument to the slab functions ends the job, and says why.
// RUN: cc %s $(pkg-config --cflags --libs stencilc-mpi) -o %t
// RUN: not %t early 2>&1 | FileCheck --check-prefix=EARLY %s
// RUN: not %mpirun -n 2 %t halos 2>&1 | FileCheck --check-prefix=HALOS %s
// RUN: not %mpirun -n 2 %t rows 2>&1 | FileCheck --check-prefix=ROWS %s
// EARLY: stencilc: error: stencilc_slab_create: it must come between MPI_Init and MPI_Finalize
// HALOS: stencilc: error: stencilc_slab_create: the ranks give different halos
// ROWS: stencilc: error: stencilc_slab_create: the number of rows is negative: -1
#include <stencilc/mpi.h>

int main(int argc, char **argv) {
  int rank = 0;
  if (argv[1][0] != 'e') {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  }
  stencilc_slab_create(MPI_COMM_WORLD, argv[1][0] == 'r' ? -rank : 8, 1 + rank, 0);
  MPI_Finalize();
}
