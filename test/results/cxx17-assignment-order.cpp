// From C++17 on, the right side of an assignment is evaluated first.
// RUN: %same-as-plain --exact -std=c++17 --expect=any %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    int k = 1;
    while (k < n - 2)
      v[k++] = 0.25 * u[k - 1] + 0.5 * u[k] + 0.25 * u[k + 1];
    double *old = u; u = v; v = old;
  }
  printf("%.9g\n", u[1500]);
}
