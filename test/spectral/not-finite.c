// A NaN on the boundary spreads even through a weight of zero.
// RUN: %same-as-plain --strategy=fft %s -- 3000 2000 0 --expect=any | FileCheck %s
// CHECK: not-skipped=not-finite
#include "probe.h"
#include <math.h>

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double back = REAL_ARG(3), *u = grid(n, 1, 0, 1), *v = grid(n, 1, 0, 1);
  u[n - 1] = v[n - 1] = NAN;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.25 * u[i - 1] + 0.75 * u[i] + back * u[i + 1];
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n);
}
