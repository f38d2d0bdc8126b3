// A called function tests a sum, and exits.
// RUN: %same-as-plain --expect=any %s
// RUN: stencilc --explain-all %s 2>&1 | grep "it needs every point of a step"
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 30000
double u[N], v[N];
static void check(double s, int t) {
  static double old;
  if (fabs(s - old) < 1e-11) { printf("converged at %d\n", t); exit(0); }
  old = s;
}
int main(void) {
  for (int i = 0; i < N; i++) u[i] = v[i] = 1 + (i * 7919 % 1013) / 1013.0;
  int t; double s = 0;
#pragma stencil
  for (t = 0; t < 3000; t++) {
    s = 0;
    for (int i = 1; i < N - 1; i++) {
      v[i] = 0.25 * (u[i-1] + u[i+1]) + 0.5 * u[i] + 0.05 * (1.37 - u[i] * u[i]);
      s += v[i];
    }
    for (int i = 1; i < N - 1; i++) u[i] = v[i];
    check(s, t);
  }
  printf("t=%d u=%a\n", t, u[99]);
  return 0;
}
