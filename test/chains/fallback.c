// A chain with a branch that is not modelled runs as written whenever that is
// taken. Its sweeps then have call sites of their own.
// RUN: %same-as-plain --exact --expect=any %s -- 200 2 0 | FileCheck %s --check-prefix=WHOLE
// RUN: %same-as-plain --exact --expect=any %s -- 200 2 1 | FileCheck %s --check-prefix=PARTS
// WHOLE-NOT: strategy=original
// PARTS-COUNT-4: strategy={{sweep|rect|.*diamond|packed}}
#include "probe.h"

static int n, has_neighbour;

static void smooth(double *to, const double *from) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i * n + j] = 0.5 * (from[(i - 1) * n + j] + from[i * n + j + 1]);
}

static void disturb(double *u) { u[5 * n + 5] += 1; }
static void (*volatile exchange)(double *) = disturb;

int main(int argc, char **argv) {
  n = ARG(1), has_neighbour = ARG(3);
  int steps = ARG(2);
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    smooth(v, u);
    if (has_neighbour)
      exchange(v);
    smooth(u, v);
    exchange(u);
  }
  DUMP(u, n * n);
}
