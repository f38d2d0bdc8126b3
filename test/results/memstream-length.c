// Output to memory changes a length that a sweep reads.
// RUN: %same-as-plain --exact --expect=original %s
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 30000
double u[N], v[N];

int main(void) {
  for (int i = 0; i < N; i++) u[i] = v[i] = 1 + (i * 7919 % 1013) / 1013.0;
  int t; double s = 0; char *buf; size_t len = 0; FILE *f = open_memstream(&buf, &len);
#pragma stencil
  for (t = 0; t < 60; t++) {
    s = 0;
    for (int i = 1; i < N - 1; i++) {
      v[i] = 0.25 * (u[i-1] + u[i+1]) + 0.5 * u[i] + 0.05 * (1.37 - u[i] * u[i]) + 1e-6 * len;
    }
    for (int i = 1; i < N - 1; i++) u[i] = v[i];
    fprintf(f, "x"); fflush(f);
  }
  printf("t=%d u=%a\n", t, u[99]);
  return 0;
}
