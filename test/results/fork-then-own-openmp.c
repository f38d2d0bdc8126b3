// After a region, a forked child can start OpenMP and run another region.
// RUN: for cc in gcc %if libomp %{ clang %} ; do \
// RUN:   env STENCILC_CC=$cc stencil-cc -O2 -fopenmp %s %S/Inputs/spin-up.c -o %t || exit 1; \
// RUN:   for bind in false true; do \
// RUN:     env OMP_NUM_THREADS=2 OMP_PROC_BIND=$bind STENCILC_LOG=1 %t 2>&1 | FileCheck %s || exit 1; \
// RUN:   done; \
// RUN: done
// CHECK: threads=2
// CHECK: child: 340, 2 threads
// CHECK: parent: status 0
// CHECK: 340, with 0 lost private values
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

double spin_up(void);

static int mine;
#pragma omp threadprivate(mine)

int main(void) {
  spin_up();
  if (fork() == 0) {
    alarm(30);
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    printf("child: %g, %d threads\n", spin_up(), threads);
    exit(0);
  }
  int status = -1;
  wait(&status);
  printf("parent: status %d\n", status);

  // A team that the program has started is left as it was.
#pragma omp parallel
  mine = 1;
  usleep(50000);
  const double result = spin_up();
  int lost = 0;
#pragma omp parallel reduction(+ : lost)
  lost += !mine;
  printf("%g, with %d lost private values\n", result, lost);
}
