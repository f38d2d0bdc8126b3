// Under -frounding-math a constant is rounded in the mode that the program sets.
// RUN: gcc -O2 -frounding-math -ffp-contract=off %s -o %t.plain -lm
// RUN: env STENCILC_CC=gcc stencil-cc -O2 -frounding-math -ffp-contract=off %s -o %t -lm
// RUN: %run-optimized %t | grep -Fx "$(%t.plain)" | FileCheck %s
// CHECK: 0x1.0000000000{{0*[1-9a-f]}}

#include <fenv.h>
#include <stdio.h>
enum { N = 50000 };
static double a[N], b[N];
int main(void) {
  double *u = a, *v = b;
  for (int i = 0; i < N; i++)
    a[i] = b[i] = 1;
  fesetround(FE_UPWARD); /* an upper bound, as in interval arithmetic */
#pragma stencil exact
  for (int t = 0; t < 50; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = (1.0 / 3.0) * (u[i - 1] + u[i] + u[i + 1]);
    double *w = u;
    u = v;
    v = w;
  }
  printf("%a\n", u[1000]);
}
