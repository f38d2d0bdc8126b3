// GCC fuses no product with a sum in ISO C, nor below -O2, and so the kernels
// must not. The map is chaotic, so one rounding changes every digit.
// RUN: gcc -O2 -ffp-contract=off %s -o %t.plain
// RUN: check() { env STENCILC_CC=gcc stencil-cc -march=native "$@" %s -o %t && \
// RUN:   %run-optimized %t | grep -Fx "$(%t.plain)"; }
// RUN: check -std=c11 -O2
// RUN: check -O1

#include <stdio.h>
enum { N = 50000 };
static double a[N], b[N];
int main(void) {
  double *u = a, *v = b;
  for (int i = 0; i < N; i++)
    a[i] = b[i] = 0.1 + 0.1 * (i % 7);
#pragma stencil exact
  for (int t = 0; t < 200; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = 3.9 * u[i] * (1 - u[i]) * 0.98 + 0.01 * u[i - 1] + 0.01 * u[i + 1];
    double *w = u;
    u = v;
    v = w;
  }
  printf("%.6f\n", u[1000]);
  return 0;
}
