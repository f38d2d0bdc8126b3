// A barrier inside an OpenMP team costs only itself.
// RUN: %same-as-plain --exact -fopenmp --threads=1,3 %s -- 200 3
// RUN: stencilc --explain-all %s -- -fopenmp %probe 2>&1 | grep -E 'remark: (a chain|an inner)' \
// RUN:   | sort -t: -k2n | FileCheck %s --implicit-check-not=remark
#include "probe.h"

static int n;
#define SMOOTH(to, from)                                                                           \
  for (int i = 1; i < n - 1; i++)                                                                  \
    for (int j = 1; j < n - 1; j++)                                                                \
      to[i * n + j] = 0.5 * (from[(i - 1) * n + j] + from[i * n + j + 1])

static void disturb(double *u) { u[5 * n + 5] += 1; }
static void (*volatile exchange)(double *) = disturb;

static void orphaned(double *u, double *v) {
#pragma omp single
  exchange(u);
#pragma omp for
  // CHECK: :[[@LINE+1]]:3: remark: a chain of 1 stage
  SMOOTH(v, u);
}

// Each thread has a patch of its own, and so a region of its own.
static void on_patch(double *patch, const double *u) {
  exchange(patch);
  // CHECK: :[[@LINE+1]]:3: remark: a chain of 1 stage
  SMOOTH(patch, u);
}

int main(int argc, char **argv) {
  n = ARG(1);
  int steps = ARG(2);
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
  double *patches[] = {grid(n * n, 3, 0, 1), grid(n * n, 4, 0, 1)};
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel
    {
#pragma omp for
      // CHECK: :[[@LINE+1]]:7: remark: a chain of 2 stages
      SMOOTH(v, u);
#pragma omp for
      SMOOTH(u, v);
      orphaned(u, v);
#pragma omp for
      // CHECK: :[[@LINE+1]]:7: remark: a chain of 1 stage
      SMOOTH(u, v);
    }
#pragma omp parallel for
    for (int p = 0; p < 2; p++)
      on_patch(patches[p], u);
  }
  DUMP(u, n * n);
  DUMP(patches[0], n * n);
  DUMP(patches[1], n * n);
}
