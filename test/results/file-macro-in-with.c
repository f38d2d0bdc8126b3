// The size of __FILE__ in another file depends on how the build names it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: echo 'double f(double x) { return x * 1e-4 * sizeof(__FILE__); }' > k.c
// RUN: stencil-cc -O2 -c $PWD/k.c && cc -O2 %s k.o -o plain
// RUN: stencil-cc -O2 -Xstencilc --with=k.c %s k.o -o ours
// RUN: ./plain > want && ./ours | cmp - want
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 30000
double u[N], v[N];
double f(double);
int main(void) {
  for (int i = 0; i < N; i++) u[i] = v[i] = 1 + (i * 7919 % 1013) / 1013.0;
  int t; double s = 0;
#pragma stencil
  for (t = 0; t < 60; t++) {
    s = 0;
    for (int i = 1; i < N - 1; i++) {
      v[i] = 0.25 * (u[i-1] + u[i+1]) + 0.5 * u[i] + 0.05 * (1.37 - u[i] * u[i]) + f(u[i]);
    }
    for (int i = 1; i < N - 1; i++) u[i] = v[i];
  }
  printf("t=%d u=%a\n", t, u[99]);
  return 0;
}
