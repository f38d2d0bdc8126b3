// A loop is one region as long as an option that is not modelled stays off. If
// it is on, the sweeps still run as chains.
// RUN: %same-as-plain --exact %s -- 200 3 0 | FileCheck %s --check-prefix=OFF
// RUN: %same-as-plain --exact --expect=any %s -- 200 3 1 | FileCheck %s --check-prefix=ON
// OFF: option-that-is-on.c:25 {{.*}}steps=3
// ON-COUNT-6: option-that-is-on.c:{{26|29}} strategy={{sweep|rect}}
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
  }
  DUMP(u, n * n);
}
