// A handler sees arrays of a whole step, and the counter that goes with them.
// RUN: stencil-cc -O2 %s -o %t
// RUN: stencil-cc -O2 -fopenmp %s -o %t.team
// RUN: for s in sweep rect diamond; do \
// RUN:   export STENCILC_STRATEGY=$s; \
// RUN:   env OMP_NUM_THREADS=1 %run-optimized timeout 60 %t | FileCheck %s && \
// RUN:   env OMP_NUM_THREADS=3 %run-optimized timeout 60 %t | FileCheck %s && \
// RUN:   env OMP_NUM_THREADS=3 %run-optimized timeout 60 %t.team | FileCheck %s || exit 1; \
// RUN: done
// CHECK: 0 bad checkpoints
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { n = 200000 };
double *u, *v;
long step;
int stop, bad;

// Every cell gains 1 in a step. The signal may come before or after the swap.
static void checkpoint(int number) {
  for (int i = 1; i < n - 1; i++)
    if (u[i] != u[1] || u[i] < step || u[i] > step + 1) {
      bad++;
      break;
    }
  stop = step > 0;
}

int main(void) {
  u = malloc(n * sizeof *u), v = malloc(n * sizeof *v);
  // With OpenMP this leaves idle threads, which could take the signal.
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    u[i] = v[i] = 0;
  signal(SIGALRM, checkpoint);
  ualarm(100000, 100000);
#pragma stencil
  for (step = 0; !stop; step++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = (u[i - 1] > u[i + 1] ? u[i - 1] : u[i + 1]) + 1;
    double *old = u;
    u = v, v = old;
    if (step % 1000 == 0)
      fflush(stdout);
  }
  ualarm(0, 0);
  printf("%d bad checkpoints\n", bad);
}
