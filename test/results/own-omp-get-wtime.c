// A function of the user's has the name of OpenMP's clock.
// RUN: echo 'extern double u[]; double omp_get_wtime(void) { return u[77]; }' | cc -xc -c - -o %t.o
// RUN: cc -O2 %s %t.o -o %t.plain && stencil-cc -O2 %s %t.o -o %t
// RUN: %t.plain > %t.want && %t | cmp - %t.want
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 30000
double u[N], v[N];
double omp_get_wtime(void);
int main(void) {
  for (int i = 0; i < N; i++) u[i] = v[i] = 1 + (i * 7919 % 1013) / 1013.0;
  int t; double s = 0; double w = 0;
#pragma stencil
  for (t = 0; t < 60; t++) {
    s = 0;
    for (int i = 1; i < N - 1; i++) {
      v[i] = 0.25 * (u[i-1] + u[i+1]) + 0.5 * u[i] + 0.05 * (1.37 - u[i] * u[i]);
    }
    for (int i = 1; i < N - 1; i++) u[i] = v[i];
    w += omp_get_wtime();
  }
  printf("t=%d u=%a\n", t, u[99]); printf("%a\n", w);
  return 0;
}
