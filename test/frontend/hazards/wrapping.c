// Integers that wrap round where C defines it: through a conversion, in a hash,
// and everywhere under -fwrapv.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 103 9 2147483600
// RUN: %same-as-plain --exact --strategy=sweep -fwrapv -DWRAPS %s -- 103 9 2147483600
#include "probe.h"
int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), big = ARG(3), turns = 0;
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1);
  long turned = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    int phase = big;
    for (int i = 1; i < n - 1; i++) {
      phase += 1u;
      v[i] = 0.5 * (u[i - 1] + u[i + 1]) + 1e-9 * (long)phase + 1e-9 * (long)turns;
#ifdef WRAPS
      if (i + big > 0)
        v[i] += 1e-9 * (long)(i * 1103515245);
#endif
    }
    for (int i = 0; i < n; i++)
      if (i * 0x9E3779B97F4A7C15UL % 3 == 0)
        v[i] *= 0.5;
    turns += 500000000u;
    turned = turns;
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n);
  DUMP_INT(turned);
}
