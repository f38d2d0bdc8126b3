// In a team that runs the time loop, a test for thread 0 is `omp master`.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --expect=any -fopenmp --threads=3 %s 2>&1 | FileCheck %s
#include "probe.h"
#include <omp.h>

enum { N = 20000, STEPS = 11 };
static double *u, *v;

static void sweep(void) {
#pragma omp for
  for (int i = 1; i < N - 1; i++)
    v[i] = u[i - 1] * u[i + 1] + 0.1;
}

static void swap(void) {
  double *old = u;
  u = v, v = old;
}

static void declared(void) {
#pragma omp parallel
  {
    const int id = omp_get_thread_num();
#pragma stencil
    // CHECK-DAG: first-thread.c:[[@LINE+1]] strategy=partial-diamond
    for (int t = 0; t < STEPS; t++) {
      sweep();
      if (id == 0) {
        v[0] = v[1];
        swap();
      }
      if (t % 4 == 0 && !id)
        printf("step %d\n", t);
#pragma omp barrier
    }
  }
}

static void assigned(void) {
  int id = 1;
#pragma omp parallel private(id)
  {
    id = omp_get_thread_num();
#pragma stencil
    // CHECK-DAG: first-thread.c:[[@LINE+1]] strategy=partial-diamond
    for (int t = 0; t < STEPS; t++) {
      sweep();
      if (0 == id)
        swap();
#pragma omp barrier
    }
  }
}

static void team_in_each_step(void) {
#pragma stencil
  // CHECK-DAG: first-thread.c:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < STEPS; t++) {
#pragma omp parallel
    {
      int id = omp_get_thread_num();
      sweep();
      if (id == 0)
        v[N - 1] += 0.01;
    }
    swap();
  }
}

// Two threads take the branch, each for an element of its own.
static void changed(void) {
#pragma omp parallel
  {
    int id = omp_get_thread_num(), own = id;
    id /= 2;
#pragma stencil
    for (int t = 0; t < STEPS; t++) {
      sweep();
      if (id == 0)
        u[own] += v[own + 2];
#pragma omp barrier
    }
  }
}

// Every thread of the inner team takes the branch.
static int of_outer_team(void) {
  int id = omp_get_thread_num(), count = 0;
#pragma omp parallel num_threads(3)
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    sweep();
    if (id == 0) {
#pragma omp atomic
      count++;
    }
  }
  return count;
}

int main(void) {
  u = grid(N, 1, 0, 1), v = grid(N, 2, 0, 1);
  declared();
  assigned();
  team_in_each_step();
  changed();
  DUMP_INT(of_outer_team());
  DUMP(u, N);
  DUMP(v, N);
}
