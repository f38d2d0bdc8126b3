// Sums that must have the source's order still leave room for tiles. A sum that
// only stops the loop is taken again on the last step. One that every step prints
// is taken within the tiles of one thread, which go through the rows in order.
// RUN: %same-as-plain --exact --strategy=diamond --tile=8 --threads=1,3 -DSTOPS %s -- 70 300 | FileCheck %s --check-prefix=STOPS
// STOPS-COUNT-2: strategy=diamond
// RUN: env STENCILC_TILE=1,3,0 %same-as-plain --exact --strategy=rect --threads=1,2 %s -- 70 9 -- 5 3
// RUN: env STENCILC_TILE=1,3,16 %same-as-plain --exact --strategy=rect --threads=1 %s -- 70 9

// Any other tiling that is asked for takes the stages before the sum.
// RUN: %same-as-plain --exact --strategy=diamond --threads=1,3 %s -- 70 9 | FileCheck %s --check-prefix=PRINTS
// PRINTS-COUNT-2: strategy=diamond tile=1x
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), t;
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 1, 0, 1), change = 0;
#pragma stencil
  for (t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        int c = i * n + j;
        v[c] = 0.6 * u[c] + 0.1 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n]) - 1e-3 * u[c] * u[c];
      }
    change = 0;
    for (int i = 1; i < n - 2; i++)
      for (int j = 1; j < n - 1; j++)
        change += (v[(i + 1) * n + j] - u[(i + 1) * n + j]) * (v[(i + 1) * n + j] - u[(i + 1) * n + j]);
    double *old = u;
    u = v, v = old;
#ifdef STOPS
    if (change < 3e-3)
      break;
#else
    printf("%a\n", change);
#endif
  }
  printf("%d %a\n", t, change);
  DUMP(u, n * n);
}
