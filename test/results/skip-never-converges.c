// A jump would put rounding noise back, so that the loop's own test never passes.
// RUN: %same-as-plain --tolerance=0 %s | FileCheck %s
// CHECK: not-skipped=stop-needs-relaxed
// RUN: stencilc --explain-all %s 2>&1 | FileCheck %s --check-prefix=EXPLAIN
// EXPLAIN: 'relaxed'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 48 + argc, t, cap = 1000000;
  float (*u)[n] = calloc(n, sizeof *u), (*v)[n] = calloc(n, sizeof *v);
  for (int j = 0; j < n; j++) u[0][j] = v[0][j] = 100;
#pragma stencil
  for (t = 1; t < cap; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    float (*old)[n] = u; u = v; v = old;
    if (t % 10000 == 0) { /* Test for convergence now and then. */
      float change = 0;
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          change = fmaxf(change, fabsf(u[i][j] - v[i][j]));
      if (change < 1e-6f) break;
    }
  }
  printf("%s at step %d\n", t < cap ? "converged" : "not converged", t);
}
