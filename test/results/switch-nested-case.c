// A case label may stand inside a block.
// RUN: %same-as-plain --exact --expect=any %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
  int mode = 1 + argc;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double r = 0.1;
    switch (mode) {
    case 1: {
      r = 0.2;
    case 2:
      r += 0.05;
    } break;
    default:
      r = 0.01;
    }
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + r * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u; u = v; v = old;
  }
  printf("%.9g\n", u[1500]);
}
