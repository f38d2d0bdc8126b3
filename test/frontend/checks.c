// A check that ends the program does so at the same step, with the same state.
// RUN: %same-as-plain --exact --strict %s -- 5000 5000 99 --expect=optimized \
// RUN:   -- 5000 5000 17 -- 5000 4000 99 | FileCheck %s
// CHECK: steps=30
#include "probe.h"
#include <assert.h>

static double *u, *v;
static int n, step;

static void report(void) {
  DUMP_INT(step);
  DUMP(u, n);
  DUMP(v, n);
}

static double at(const double *cells, int i, int size) {
  if (i < 0 || i >= size)
    exit(0);
  return cells[i];
}

int main(int argc, char **argv) {
  n = ARG(1);
  int size = ARG(2), last = ARG(3);
  u = grid(n, 1, 0, 1), v = grid(n, 2, 0, 1);
  atexit(report);
#pragma stencil
  for (step = 0; step < 30; step++) {
    assert(n > 2 && u != v);
    if (step == last)
      exit(0);
    for (int i = 1; i < n - 1; i++) {
      assert(i + 1 < n);
      v[i] = 0.5 * (at(u, i - 1, size) + at(u, i + 1, size));
    }
    double *old = u; u = v; v = old;
  }
}
