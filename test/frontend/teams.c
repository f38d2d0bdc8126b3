// A time loop that a whole team runs must not be computed once by each thread.
// RUN: %same-as-plain --exact -fopenmp --threads=1,3 %s
// RUN: stencilc --explain-all %s -- -fopenmp %probe 2>&1 | FileCheck %s
// CHECK: no 'omp for' divides every step [openmp-team]
// CHECK: are combined is not modelled [openmp-clause]
#include "probe.h"
#include <omp.h>

enum { N = 30000, STEPS = 20 };

static void shared_loops(double *u, double *v) {
#pragma omp parallel
  {
#pragma stencil
    for (int t = 0; t < STEPS; t++) {
#pragma omp for
      for (int i = 1; i < N - 1; i++)
        v[i] = 0.5 * (u[i - 1] + u[i + 1]);
#pragma omp single
      { double *old = u; u = v; v = old; }
    }
  }
}

static void split_by_hand(double *u, double *v) {
#pragma omp parallel firstprivate(u, v)
  {
    int me = omp_get_thread_num(), all = omp_get_num_threads();
    int first = 1 + (N - 2) * me / all, end = 1 + (N - 2) * (me + 1) / all;
#pragma stencil
    for (int t = 0; t < STEPS; t++) {
      for (int i = first; i < end; i++)
        v[i] = 0.5 * (u[i - 1] + u[i + 1]);
#pragma omp barrier
      double *old = u; u = v; v = old;
    }
  }
}

static void team_in_each_step(double *u, double *v) {
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
#pragma omp parallel
    {
#pragma omp for
      for (int i = 1; i < N - 1; i++)
        v[i] = 0.5 * (u[i - 1] + u[i + 1]);
#pragma omp for
      for (int i = 1; i < N - 1; i++)
        u[i] = v[i];
    }
  }
}

static void every_thread_counts(double *u, double *v, int *visits) {
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
#pragma omp parallel num_threads(3)
    {
#pragma omp for
      for (int i = 1; i < N - 1; i++)
        v[i] = 0.5 * (u[i - 1] + u[i + 1]);
#pragma omp atomic
      ++*visits;
    }
    double *old = u; u = v; v = old;
  }
}

static void grid_for_each_thread(double *grids) {
#pragma omp parallel for
  for (int member = 0; member < 3; member++) {
    double *u = grids + 2 * member * N, *v = u + N;
#pragma stencil
    for (int t = 0; t < STEPS; t++) {
      for (int i = 1; i < N - 1; i++)
        v[i] = 0.5 * (u[i - 1] + u[i + 1]);
      double *old = u; u = v; v = old;
    }
  }
}

int main(void) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1), *grids = grid(6 * N, 3, 0, 1);
  int visits = 0;
  shared_loops(u, v);
  split_by_hand(u, v);
  team_in_each_step(u, v);
  every_thread_counts(u, v, &visits);
  grid_for_each_thread(grids);
  DUMP_INT(visits);
  DUMP(u, N);
  DUMP(grids, 6 * N);
}
