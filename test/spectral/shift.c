// A step that only shifts its data to a boundary is computed, not skipped.
// RUN: stencilc --explain-all %s -- %probe 2>&1 | grep 'neither itself nor two opposite neighbours'
// RUN: env STENCILC_STRATEGY=fft %same-as-plain %s
#include "probe.h"

int main(void) {
  const int n = 3000;
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < 100; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.995 * u[i + 1];
    for (int i = 1; i < n - 1; i++)
      u[i] = v[i];
  }
  DUMP(u, n);
  DUMP(v, n);
}
