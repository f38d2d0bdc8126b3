// A jump rounds to nearest, so under a directed mode the steps are computed.
// RUN: %same-as-plain --tolerance=0 -frounding-math %s | FileCheck %s
// CHECK: not-skipped=rounding-mode-needs-relaxed
#include <fenv.h>
#include <stdio.h>

enum { N = 2000 };
static double a[N], b[N];

int main(void) {
  double *u = a, *v = b;
  for (int i = 0; i < N; i++)
    a[i] = b[i] = 1 + i % 8 / 8.0;
  fesetround(FE_UPWARD);
#pragma stencil
  for (int t = 0; t < 100000; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = 0.25 * (u[i - 1] + u[i + 1]) + 0.5 * u[i];
    double *old = u;
    u = v, v = old;
  }
  printf("%a\n", u[N / 2]);
}
