// A scalar that only chooses a version may change under another name.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=any %s -- 301 9 0 -- 301 9 1 | FileCheck %s
// CHECK-COUNT-3: strategy=partial-diamond
// CHECK: run 301 9 1
// CHECK-COUNT-3: strategy=original
#include "probe.h"

typedef double (*rule)(double);
static double halved(double x) { return 0.5 * x; }
static double squared(double x) { return x * x; }

static int n, steps;
static double *u, *v;

static void by_a_test(int *t, const int *parity) {
#pragma stencil
  for (*t = 0; *t < steps; ++*t)
    if (*parity & 1)
      for (int i = 1; i < n - 1; i++)
        u[i] = v[i - 1] * v[i + 1];
    else
      for (int i = 1; i < n - 1; i++)
        v[i] = 0.5 * (u[i - 1] + u[i + 1]) + 0.1;
}

static void by_a_radius(int *count, const int *radius) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 16; i < n - 16; i++) {
      double sum = 0;
      for (int k = -*radius; k <= *radius; k++)
        sum += u[i + k];
      v[i] = 0.03 * sum;
    }
    for (int i = 16; i < n - 16; i++)
      u[i] = v[i] * v[i] + 0.3;
    ++*count;
  }
}

static rule chosen = halved;

static void by_a_function(rule *next) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      v[i] = chosen(u[i - 1]) * u[i];
    for (int i = 1; i < n; i++)
      u[i] = 0.5 * v[i] + 0.4;
    *next = squared;
  }
}

int main(int argc, char **argv) {
  n = ARG(1), steps = ARG(2);
  u = grid(n, 1, 0, 1), v = grid(n, 2, 0, 1);
  int same = ARG(3), counter = 0, other = 2;
  rule unused = halved;
  by_a_test(&counter, same ? &counter : &other);
  counter = 1;
  by_a_radius(&counter, same ? &counter : &other);
  by_a_function(same ? &chosen : &unused);
  DUMP(u, n);
  DUMP(v, n);
}
