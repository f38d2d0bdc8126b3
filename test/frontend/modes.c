// A radius and a mode that only the running program knows.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- 1 0 -- 4 1 -- 8 2 \
// RUN:   -- 9 1 --expect=any -- 0 0 --expect=any | FileCheck %s
// CHECK-NOT: no-kernel
// CHECK: run 9 1
// CHECK-NEXT: strategy=original {{.*}} reason=no-kernel
#include "probe.h"

enum { N = 5000, STEPS = 21 };

static void wide(int radius) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1), *weight = grid(10, 3, 0, 0.1);
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    for (int i = radius; i < N - radius; i++) {
      double sum = weight[0] * u[i];
      for (int k = 1; k <= radius; k++)
        sum += weight[k] * (u[i - k] + u[i + k]);
      v[i] = sum;
    }
    double *old = u; u = v; v = old;
  }
  DUMP(u, N);
  DUMP(v, N);
}

static void switched(int scheme) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    switch (scheme) {
    case 0:
      for (int i = 1; i < N; i++)
        v[i] = u[i] - 0.3 * (u[i] - u[i - 1]);
      break;
    case 1:
      for (int i = 0; i < N - 1; i++)
        v[i] = u[i] + 0.3 * (u[i + 1] - u[i]);
      break;
    default:
      for (int i = 1; i < N - 1; i++)
        v[i] = 0.6 * u[i - 1] + 0.4 * u[i + 1];
    }
    double *old = u; u = v; v = old;
  }
  DUMP(u, N);
  DUMP(v, N);
}

int main(int argc, char **argv) {
  wide(ARG(1));
  switched(ARG(2));
}
