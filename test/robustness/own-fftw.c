// A program keeps its own plans, threads and clean-up of FFTW beside a region's.
// RUN: export STENCILC_STRATEGY=fft
// RUN: stencil-cc -O1 %probe -c %S/Inputs/heat.c -o %t.o
// RUN: for threads in fftw3_threads fftw3_omp; do \
// RUN:   stencil-cc %s %t.o -o %t -l$threads -lfftw3 -lm && %run-optimized %t > %t.log || exit 1; \
// RUN: done
#include "Inputs/heat.h"
#include <fftw3.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *regions(void *first) {
  for (int n = 0; n < 40; n++)
    check_heat((long)first + n, 20, n);
  return 0;
}

int main(void) {
  fftw_init_threads();
  fftw_plan_with_nthreads(3);
  fftw_complex *x = fftw_alloc_complex(512);
  fftw_plan mine = fftw_plan_dft_1d(512, x, x, FFTW_FORWARD, FFTW_ESTIMATE);

  pthread_t other;
  pthread_create(&other, 0, regions, (void *)20);
  regions((void *)21);
  pthread_join(other, 0);

  for (int k = 0; k < 512; k++)
    x[k][0] = 1, x[k][1] = 0;
  fftw_execute(mine);
  if (fabs(x[0][0] - 512) > 1e-9 || fftw_planner_nthreads() != 3)
    abort();

  // A region's plans must not use FFTW's threads, which a child lacks.
  int status = 0;
  if (fork() == 0) {
    check_heat(259, 20, 1);
    _exit(0);
  }
  wait(&status);

  fftw_destroy_plan(mine);
  fftw_cleanup_threads();
  check_heat(50, 20, 1);
  return status != 0;
}
