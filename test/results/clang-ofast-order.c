// Clang applies -Ofast where it stands, so a later flag takes part of it back.
// RUN: env STENCILC_CC=clang stencil-cc -Ofast -fno-finite-math-only -w %s -o %t
// RUN: clang -Ofast -fno-finite-math-only -w %s -o %t.plain
// RUN: %run-optimized %t | grep -Fx "$(%t.plain)" | FileCheck %s
// CHECK: 2.991354

#include <math.h>
#include <stdio.h>
enum { N = 50000 };
static double a[N], b[N];
int main(void) {
  double *u = a, *v = b;
  for (int i = 0; i < N; i++)
    a[i] = b[i] = i % 7;
  a[990] = NAN; /* a missing sample */
#pragma stencil
  for (int t = 0; t < 50; t++) {
    for (int i = 1; i < N - 1; i++) {
      double s = 0.25 * (u[i - 1] + 2 * u[i] + u[i + 1]);
      v[i] = isnan(s) ? 3 : s;
    }
    double *w = u;
    u = v;
    v = w;
  }
  printf("%.6f\n", u[1000]);
}
