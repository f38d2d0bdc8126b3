// A copy of a structured binding does not follow its later changes.
// RUN: %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct Range { int lo, hi; };
static Range interior(int n) { return {1, n - 1}; }

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    auto [lo, hi] = interior(n);
    const int last = hi;
    hi -= 100;
    for (int i = lo; i < last; i++) v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    for (int i = lo; i < hi; i++) v[i] *= 0.99;
    double *old = u; u = v; v = old;
  }
  printf("%.9g\n", u[2950]);
}
