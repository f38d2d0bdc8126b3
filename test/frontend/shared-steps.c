// The threads of a team that runs the time loop run its region once, together.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact -fopenmp --threads=1,3 %s 2>&1 | FileCheck %s
#include "probe.h"
#include <omp.h>

enum { N = 200000, STEPS = 11 };

// The pragma of the team stands on the time loop itself.
static void on_the_loop(double *u, double *v) {
  int t, i;
#pragma omp parallel private(t, i)
#pragma stencil
  // CHECK-DAG: region={{.*}}shared-steps.c:[[@LINE+1]] strategy=partial-diamond{{.*}} threads=3
  for (t = 0; t < STEPS; t++) {
#pragma omp for
    for (i = 1; i < N - 1; i++)
      v[i] = u[i - 1] * u[i + 1] + 0.1;
#pragma omp for
    for (i = 1; i < N - 1; i++)
      u[i] = 0.9 * v[i];
  }
}

// Every thread of the caller's team runs this, and so does a thread alone.
static void orphaned(double *u, double *v) {
#pragma stencil
  // CHECK-DAG: region={{.*}}shared-steps.c:[[@LINE+1]] strategy=partial-diamond{{.*}} threads=3
  for (int t = 0; t < STEPS; t++) {
#pragma omp for
    for (int i = 1; i < N - 1; i++)
      v[i] = u[i - 1] * u[i + 1] + 0.1;
    double *old = u;
    u = v, v = old;
#pragma omp master
    printf("step %d\n", t);
  }
}

// The threads' own counts must add up to the whole, not to a multiple of it.
static void partial_results(double *u, double *v) {
  long large = 0, all = 0;
#pragma omp parallel
  {
#pragma stencil
    // CHECK-DAG: region={{.*}}shared-steps.c:{{4[6-9]}} strategy={{sweep|partial}}
    for (int t = 0; t < STEPS; t++) {
      long mine = 0;
#pragma omp single
      large = 0;
#pragma omp for reduction(+ : all)
      for (int i = 1; i < N - 1; i++) {
        v[i] = u[i - 1] * u[i + 1] + 0.1;
        mine += v[i] > 0.12;
        all += v[i] > 0;
      }
#pragma omp atomic
      large += mine;
#pragma omp barrier
#pragma omp single
      {
        double *old = u;
        u = v, v = old;
      }
    }
  }
  DUMP_INT(large);
  DUMP_INT(all);
}

static long count_and_step(const double *u, double *v) {
  long mine = 0;
#pragma omp for
  for (int i = 1; i < N - 1; i++) {
    v[i] = u[i - 1] * u[i + 1] + 0.1;
    mine += v[i] > 0.12;
  }
  return mine;
}

// A thread's own count leaves a function, or passes from step to step.
static void parts_kept(double *u, double *v) {
  long large = 0;
#pragma omp parallel firstprivate(u, v) reduction(+ : large)
  {
#pragma stencil
    for (int t = 0; t < STEPS; t++) {
      large += count_and_step(u, v);
      double *old = u;
      u = v, v = old;
    }
  }
  DUMP_INT(large);
}

// The program looks at each thread's part.
static void parts_shown(double *u, double *v) {
  long parts[3] = {0};
#pragma omp parallel num_threads(3)
  {
    long mine = 0;
#pragma stencil
    for (int t = 0; t < STEPS; t++) {
      mine = 0;
#pragma omp for schedule(static)
      for (int i = 1; i < N - 1; i++) {
        v[i] = u[i - 1] * u[i + 1] + 0.1;
        mine += v[i] > 0;
      }
    }
    parts[omp_get_thread_num()] = mine;
  }
  DUMP_INT(parts[0]);
  DUMP_INT(parts[2]);
}

// The threads disagree on a parameter.
static void own_weights(double *u, double *v) {
#pragma omp parallel firstprivate(u, v) num_threads(3)
  {
    double weight = 0.1 * (1 + omp_get_thread_num());
#pragma stencil
    // CHECK-DAG: region={{.*}}shared-steps.c:[[@LINE+1]] strategy=original{{.*}} reason=no-kernel
    for (int t = 0; t < STEPS; t++) {
#pragma omp for schedule(static)
      for (int i = 1; i < N - 1; i++)
        v[i] = u[i - 1] * u[i + 1] + weight;
      double *old = u;
      u = v, v = old;
    }
  }
}

int main(void) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1);
  on_the_loop(u, v);
  DUMP(u, N);
#pragma omp parallel
  orphaned(u, v);
  orphaned(u, v);
  DUMP(u, N);
  partial_results(u, v);
  parts_kept(u, v);
  parts_shown(u, v);
  own_weights(u, v);
  DUMP(u, N);
  DUMP(v, N);
}
