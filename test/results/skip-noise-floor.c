// A small background stays as it is, far from a large value.
// RUN: stencil-cc -O2 %s -o %t -lm
// RUN: env STENCILC_LOG=1 %t 2> %t.log | FileCheck %s
// RUN: FileCheck %s --check-prefix=LOG < %t.log
// CHECK: background 1e+04 to 1e+04
// LOG: strategy={{sweep|rect|.*diamond|packed}} {{.*}}not-skipped=needs-relaxed

// Fast math does not allow the noise. Only `relaxed` does, as the report says.
// RUN: stencil-cc -Ofast %s -o %t -lm && %t | FileCheck %s
// RUN: stencil-cc -O2 -Xstencilc --relaxed %s -o %t -lm
// RUN: env STENCILC_LOG=1 %t 2>&1 | grep strategy=fft
// RUN: stencilc --explain-all %s 2>&1 | FileCheck %s --check-prefix=EXPLAIN
// EXPLAIN: every cell must be right; 'relaxed' would also skip
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 4000 + argc;
  double *u = calloc(n, sizeof *u), *v = calloc(n, sizeof *v);
  /* A dopant at 1e21 per cm3, over a background of 1e4. */
  for (int i = 0; i < n; i++) u[i] = v[i] = i < 20 ? 1e21 : 1e4;
#pragma stencil
  for (int t = 0; t < 20000; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + 0.25 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u; u = v; v = old;
  }
  double lo = INFINITY, hi = 0;
  for (int i = 2000; i < n; i++) lo = fmin(lo, u[i]), hi = fmax(hi, u[i]);
  printf("background %.4g to %.4g\n", lo, hi);
}
