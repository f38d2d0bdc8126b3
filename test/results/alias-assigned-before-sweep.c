// A store through a pointer reaches a scalar that a sweep then reads. The end of
// the step does not show it: the step halts first, or puts the old value back.
// RUN: %same-as-plain --exact %s
#include <stdio.h>

enum { N = 5000 };
static double u[N], v[N], rate, other;

static void report(void) { printf("%a ", v[77]); }
static void (*volatile opaque)(void) = report;

static void halts(double *p) {
#pragma stencil
  for (int t = 0; t < 20; t++) {
    if (t % 4 == 3)
      continue;
    *p = t;
    for (int i = 1; i < N - 1; i++)
      v[i] += 0.5 * (u[i - 1] + u[i + 1]) + rate;
    opaque();
  }
}

static void restores(double *p) {
#pragma stencil
  for (int t = 0; t < 20; t++) {
    double saved = *p;
    *p = 0.125;
    for (int i = 1; i < N - 1; i++)
      v[i] += 0.5 * (u[i - 1] + u[i + 1]) + rate;
    *p = saved;
  }
  report();
}

int main(void) {
  halts(&rate);
  halts(&other);
  restores(&rate);
  restores(&other);
}
