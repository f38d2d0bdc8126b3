// A sum overflows in any order but the source's.
// RUN: %same-as-plain %s
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 30000
double u[N], v[N];

int main(void) {
  for (int i = 0; i < N; i++) u[i] = v[i] = 1 + (i * 7919 % 1013) / 1013.0;
  int t; double s = 0; feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
  for (t = 0; t < 60; t++) {
    s = 0;
    for (int i = 1; i < N - 1; i++) {
      v[i] = 0.25 * (u[i-1] + u[i+1]) + 0.5 * u[i] + 0.05 * (1.37 - u[i] * u[i]);
      s += (i & 1 ? 1e307 : -1e307) * v[i];
    }
    for (int i = 1; i < N - 1; i++) u[i] = v[i];
    if (fabs(s) > 1.7e308) break;
  }
  printf("t=%d u=%a\n", t, u[99]); printf("flags=%d\n", fetestexcept(FE_OVERFLOW | FE_INVALID));
  return 0;
}
