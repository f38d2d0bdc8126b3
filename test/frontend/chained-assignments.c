// One statement may assign to several elements of an array.
// RUN: stencilc %s -o /dev/null -- %probe 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --expect=tiled %s -- 301 9
#include "probe.h"

static void chained(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    u[0] = u[n] = 0.1 * t;
    for (int i = 1; i < n; i++)
      v[i] = u[i - 1] * u[i + 1] + 0.1;
    v[0] = v[n] = v[1];
    double *old = u;
    u = v, v = old;
  }
}

static double clear(double *u) { return u[0] = 0; }

void unordered(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n; i++)
      // CHECK: :[[@LINE+1]]:{{.*}} uses 'u' before or after it changes [evaluation-order]
      v[i] = u[i - 1] + clear(u + i - 1);
}

int main(int argc, char **argv) {
  int n = ARG(1);
  double *u = grid(n + 1, 1, 0, 1), *v = grid(n + 1, 2, 0, 1);
  chained(n, ARG(2), u, v);
  DUMP(u, n + 1);
  DUMP(v, n + 1);
}
