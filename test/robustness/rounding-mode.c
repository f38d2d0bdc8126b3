// Every thread of a region rounds as the thread that entered it does, though
// the team started before the program chose its mode.
// RUN: %same-as-plain --exact --strategy=sweep --threads=3 -frounding-math %s
#include "probe.h"
#include <fenv.h>

int main(void) {
  const int n = 400000, modes[] = {FE_TONEAREST, FE_UPWARD, FE_TONEAREST};
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1);
  for (int round = 0; round < 3; round++) {
    fesetround(modes[round]);
#pragma stencil
    for (int t = 0; t < 100; t++) {
      for (int i = 1; i < n - 1; i++)
        v[i] = 0.3 * (u[i - 1] + u[i] + u[i + 1]);
      double *old = u;
      u = v, v = old;
    }
  }
  DUMP(u, n);
}
