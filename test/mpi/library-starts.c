// A program may leave MPI_Init to one of its shared libraries.
// RUN: mpicc -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: stencil-cc -Xstencilc --mpi %s %t.so -o %t
// RUN: %mpirun -n 2 %t | sort | FileCheck %s
// CHECK: rank 0
// CHECK-NEXT: rank 1
#include <mpi.h>
#include <stdio.h>

int start(void);

#ifdef LIBRARY
int start(void) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}
#else
int main(void) {
  printf("rank %d\n", start());
  MPI_Finalize();
}
#endif
