// Progress lines come long before the loop ends, in order. The run would take
// days, and ends when its reader does.
// RUN: stencil-cc -O2 %probe %s -o %t
// RUN: { timeout 60 %t 100000000000 || true; } | head -n 3 | FileCheck %s
// CHECK: step 0
// CHECK-NEXT: step 1000
// CHECK-NEXT: step 2000

// Returning to the loop changes no result, and the steps stay in tiles.
// RUN: %same-as-plain --exact --strategy=diamond %s -- 300000
#include "probe.h"

int main(int argc, char **argv) {
  const int n = 3001;
  const long steps = ARG(1);
  double *u = grid(n, 1, 1, 1.1), *v = grid(n, 1, 1, 1.1);
#pragma stencil
  for (long t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + 1e-4 * u[i] * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u;
    u = v, v = old;
    if (t % 1000 == 0) {
      printf("= step %ld\n", t);
      fflush(stdout);
    }
  }
  DUMP(u, n);
}
