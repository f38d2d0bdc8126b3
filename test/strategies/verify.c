// STENCILC_VERIFY=1 repeats the steps as written. The program prints what it
// prints without, though other code changes and frees the grids between steps.
// RUN: stencil-cc -O1 -Wall -Wextra -Werror -Xstencilc --strict %probe %s -o %t -lm
// RUN: %t > %t.usual
// RUN: env STENCILC_VERIFY=1 %t 2> %t.log | cmp - %t.usual
// RUN: FileCheck %s < %t.log
#include "probe.h"

enum { N = 3000 };

void disturb(double *u) { u[N / 2] += 1; }
void (*volatile opaque)(double *) = disturb;

// CHECK: verify region={{.*}}verify.c:[[#@LINE+5]] used=fft compared-steps=50000
// CHECK-SAME: largest-difference={{[0-9.]+e-1[2-6]}} relative={{[0-9.]+e-1[2-6]}}
// CHECK-SAME: as-written-seconds={{[0-9.]+}} optimized-seconds={{[0-9.]+}} speedup={{[0-9.e+]+$}}
static void skipped(double *u, double *v) {
#pragma stencil strategy(fft)
  for (int t = 0; t < 50000; t++) {
    for (int i = 1; i < 299; i++)
      v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, N);
}

// CHECK: verify.c:[[#@LINE+4]] used={{.*}} compared-steps=30 largest-difference=0 {{.*}} speedup={{[0-9.e+]+$}}
static void disturbed(double *u, double *v) {
  int t;
#pragma stencil exact
  for (t = 0; t < 100; t++) {
    if (t % 2)
      for (int i = 1; i < N - 1; i++)
        u[i] = 0.5 * (v[i - 1] + v[i + 1]);
    else
      for (int i = 1; i < N - 1; i++)
        v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    if (t % 7 == 0)
      opaque(t % 2 ? u : v);
    if (t == 29) {
      DUMP(u, N);
      free(u), free(v);
      return;
    }
  }
}

static double relax(const double *u, double *v) {
  double change = 0;
  for (int i = 1; i < N - 1; i++) {
    v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    change = v[i] - u[i] > change ? v[i] - u[i] : change;
  }
  return change;
}

// CHECK: verify.c:[[#@LINE+4]] used={{.*}} compared-steps={{[1-9][0-9]+}} largest-difference=0 {{.*}} speedup={{[0-9.e+]+$}}
static void converged(double *u, double *v) {
  int t = 0;
#pragma stencil exact
  for (;; t++) {
    if (relax(u, v) < 1e-3)
      break;
    double *old = u;
    u = v, v = old;
  }
  DUMP_INT(t);
  DUMP(v, N);
}

// CHECK: verify.c:[[#@LINE+3]] used=original compared-steps=0 not-compared=small
static void small(double *u) {
#pragma stencil
  for (int t = 0; t < 3; t++)
    for (int i = 1; i < 9; i++)
      u[i] = 0.5 * (u[i - 1] + u[i + 1]);
  DUMP(u, N);
}

int main(void) {
  skipped(grid(N, 1, 0, 1), grid(N, 1, 0, 1));
  disturbed(grid(N, 2, 0, 1), grid(N, 3, 0, 1));
  converged(grid(N, 4, 0, 1), grid(N, 4, 0, 1));
  small(grid(N, 5, 0, 1));
}
