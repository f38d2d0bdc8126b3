// A loop that stops on a maximum is tiled and stops on the very same step. Sums
// keep their order under --exact, and a NaN does what the source lets it do.
// RUN: %same-as-plain --exact --strict --threads=1,3 %s -- 90 70 1e-3 0.5 -- 40 33 1e-2 nan
// RUN: %same-as-plain --strict %s -- 90 70 1e-3 0.5 -- 40 33 1e-2 nan
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s
#include "probe.h"
#include <math.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWEEP for (int i = 1; i < m - 1; i++) for (int j = 1, p = i * n + 1; j < n - 1; j++, p++)
#define RELAX (v[p] = 0.24 * (u[p - 1] + u[p + 1] + u[p - n] + u[p + n]) - 0.01 * u[p] * u[p])

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = 0;
  double limit = REAL_ARG(3), change, sum;
  double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1), *spare;

  // CHECK: tiles reach only as far as part of the grid shows that the loop goes on
#pragma stencil strategy(partial-diamond)
  do {
    change = 0;
    SWEEP change = fmax(change, fabs(RELAX - u[p]));
    spare = u, u = v, v = spare;
    steps++;
  } while (change > 0.01 + limit && steps < 500);
  DUMP_INT(steps);
  DUMP_REAL(change);

  // CHECK: tiles run ahead of it, from a checkpoint
#pragma stencil
  for (steps = 0; steps < 50; steps++) {
    sum = 0;
    SWEEP sum += RELAX;
    if (sum < limit * 1e4)
      break;
    spare = u, u = v, v = spare;
  }
  DUMP_INT(steps);
  DUMP_REAL(sum);

  u[m * n / 2 + 3] = REAL_ARG(4);
#pragma stencil strategy(sweep)
  for (steps = 0; steps < 4; steps++) {
    change = 0;
    SWEEP {
      double moved = RELAX - u[p];
      change = MAX(change, moved);
    }
    spare = u, u = v, v = spare;
  }
  DUMP_REAL(change);
  for (int p = 0; p < m * n; p++)
    u[p] = isnan(u[p]) ? -1 : u[p];
  DUMP(u, m * n);
}
