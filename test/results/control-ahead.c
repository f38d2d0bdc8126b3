// The runtime runs the loop's scalar control ahead of the steps. What it would
// do after the step on which the loop stops has no effect.
// RUN: %same-as-plain --exact --expect=optimized %s -- 40 -- 3
#include "probe.h"
#include <fenv.h>
#include <math.h>

int main(int argc, char **argv) {
  const int n = 30000, pole = ARG(1);
  double *u = grid(n, 1, 0, 1), *v = grid(n, 1, 0, 1);
  double source = 0, change = 1;
  long quota = 1;
  int t = 0;
  feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
  for (; change > 0.1; t++) {
    change = 0;
    for (int i = 1; i < n - 1; i++) {
      v[i] = 0.25 * (u[i - 1] + 2 * u[i] + u[i + 1]) + 1e-9 * (source + quota);
      change = fmax(change, fabs(v[i] - u[i]));
    }
    double *old = u;
    u = v, v = old;
    source = 0.5 * source + fmin(1, 1.0 / (pole - 2 - t));
    quota = quota / 2 + 1000 / (50 - t);
  }
  DUMP_INT(t);
  DUMP_INT(fetestexcept(FE_DIVBYZERO));
  DUMP(u, n);
}
