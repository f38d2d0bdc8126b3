// A different first step, and scratch arrays allocated in each step.
// RUN: %same-as-plain --exact %s | FileCheck %s
// CHECK: steps=20 as-written=1
// CHECK: steps=2 as-written=1
#include "probe.h"
#include <string.h>

enum { N = 30000 };

int main(void) {
  double *past = grid(N, 1, 0, 1), *u = grid(N, 2, 0, 1), *next = grid(N, 3, 0, 1);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    if (t == 0)
      for (int i = 1; i < N - 1; i++)
        next[i] = u[i] + 0.1 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    else
      for (int i = 1; i < N - 1; i++)
        next[i] = 2 * u[i] - past[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = past; past = u; u = next; next = old;
  }
  DUMP(past, N);
  DUMP(u, N);
  DUMP(next, N);
#pragma stencil
  for (int t = 0; t < 2; t++) {
    double *copy = malloc(N * sizeof *copy);
    memcpy(copy, u, N * sizeof *copy);
    for (int i = 1; i < N - 1; i++)
      u[i] = 0.5 * (copy[i - 1] + copy[i + 1]);
    free(copy);
  }
  DUMP(u, N);
}
