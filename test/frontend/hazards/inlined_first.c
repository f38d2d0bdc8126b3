// A function's own marked loop is optimised after an earlier loop has inlined it.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 300 9
#include "probe.h"

static int smooth(double *a, double *b, int n, int steps);

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double *a = grid(n, 1, 0, 1), *b = grid(n, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++)
    smooth(a, b, n, 1);
  DUMP_INT(smooth(a, b, n, steps));
  DUMP(a, n);
}

static int smooth(double *a, double *b, int n, int steps) {
  int i = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (i = 1; i < n - 1; i++)
      b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    for (i = 1; i < n - 1; i++)
      a[i] = b[i];
  }
  return i;
}
