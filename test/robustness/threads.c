// A region is right whatever the program does with threads and processes.
// RUN: stencil-cc -O1 -fopenmp %probe %s %S/Inputs/heat.c -o %t -lm
// RUN: export STENCILC_LOG=1 OMP_NUM_THREADS=3
// RUN: for s in sweep rect diamond fft chebyshev; do \
// RUN:   export STENCILC_STRATEGY=$s; \
// RUN:   { %t pthreads && %t team && env OMP_MAX_ACTIVE_LEVELS=2 %t team && %t fork && \
// RUN:     env OMP_THREAD_LIMIT=1 %t once && env OMP_THREAD_LIMIT=2 OMP_NUM_THREADS=7 %t once; \
// RUN:   } 2> %t.log && grep -c "^stencilc: .*strategy=$s " %t.log | grep -x 14 || exit 1; \
// RUN: done
// RUN: env STENCILC_STRATEGY=fft STENCILC_LOG=0 OMP_NUM_THREADS=1 %t fork-meanwhile

// Without OpenMP, generated code runs on one thread.
// RUN: stencilc %S/Inputs/heat.c -o %t.c -- %probe
// RUN: cc -O1 -w %probe -I%S/Inputs %s %t.c %runtime -o %t.serial
// RUN: env STENCILC_STRATEGY=diamond %t.serial once 2>&1 | grep 'strategy=diamond .*threads=1 '
// RUN: readelf -d %t.serial | not grep omp
#include "Inputs/heat.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *once(void *seed) {
  check_heat(240 + (long)seed, 41, (long)seed);
  return 0;
}

static atomic_int finished;
static void *over_and_over(void *unused) {
  for (int n = 0; !finished; n++)
    check_heat(8 + n % 9, 20, n);
  return unused;
}

static void in_child(int n) {
  int status = 0;
  if (fork() == 0) {
    check_heat(n, 41, 7);
    _exit(0);
  }
  if (wait(&status) < 0 || status)
    abort();
}

int main(int argc, char **argv) {
  pthread_t threads[3];
  if (!strcmp(argv[1], "pthreads")) {
    for (long k = 0; k < 3; k++)
      pthread_create(&threads[k], 0, once, (void *)k);
    for (int k = 0; k < 3; k++)
      pthread_join(threads[k], 0);
  } else if (!strcmp(argv[1], "team")) {
#pragma omp parallel for
    for (long k = 0; k < 3; k++)
      once((void *)k);
  } else if (!strcmp(argv[1], "fork")) {
    // The child has none of the threads that the parent's OpenMP library started.
    once(0);
    in_child(240);
    once(0);
  } else if (!strcmp(argv[1], "fork-meanwhile")) {
    // Nor has it the thread that may hold a lock of the runtime, or of FFTW.
    pthread_create(&threads[0], 0, over_and_over, 0);
    for (int k = 0; k < 60; k++)
      in_child(12);
    finished = 1;
    pthread_join(threads[0], 0);
  } else {
    once(0);
  }
}
