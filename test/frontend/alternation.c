// Sweeps that take turns from step to step are tiled through.
// RUN: stencilc --dump-ir-after=model %s -o /dev/null -- %probe 2>&1 | FileCheck %s
// RUN: %same-as-plain --exact --expect=tiled --strategy=partial-diamond --threads=2 %s -- 61 9 0 -- 61 8 1
// A negative counter has remainders that no arm tests for.
// RUN: %same-as-plain --exact --expect=any %s -- 61 9 -5
#include "probe.h"

static void shear(int n, double *u, double *v, int step) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      v[i * n + j] = u[i * n + j] * u[i * n + j - step] + 0.1 * u[i * n + j + step];
}

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), first = ARG(3), flip = first & 1;
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
  // CHECK-COUNT-4: where
#pragma stencil
  for (int t = 0; t < steps; t++) {
    if (flip) {
      shear(n, u, v, 1);
      shear(n, v, u, n);
    } else {
      shear(n, u, v, n);
      shear(n, v, u, 1);
    }
    flip = !flip;
  }
  DUMP(u, n * n);
  DUMP_INT(flip);
  FILL(u, n * n, 3, 0, 1);
  // CHECK-COUNT-2: where
#pragma stencil
  for (int t = first; t < first + steps; t++) {
    shear(n, u, v, 1);
    if (t % 3 == 1)
      shear(n, v, u, n);
    if (t % 3 == 2)
      shear(n, v, u, 1);
  }
  DUMP(u, n * n);
  DUMP(v, n * n);
}
