// A total that runs on from step to step and stops the loop has the source's order
// in every step. Otherwise its earlier rounding could change the last step.
// RUN: for strategy in rect diamond; do \
// RUN:   env STENCILC_STRATEGY=$strategy %same-as-plain --expect=any --tolerance=0 --threads=1,3 %s -- 40 53 30; \
// RUN: done
#include "probe.h"
#include <math.h>

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3), t;
  double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1), total = 99;
#pragma stencil
  for (t = 0; t < steps && total < 1e9; t++) {
    for (int i = 1; i < m; i++)
      for (int j = 1; j < n - 1; j++)
        total += fabs(u[i * n + j] - v[i * n + j + 1]);
    printf("%a\n", total);
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] = 0.625 * v[i * n + j] + 0.37 * v[i * n + j + 1];
    double *old = u;
    u = v, v = old;
  }
  DUMP_INT(t);
  DUMP_REAL(total);
}
