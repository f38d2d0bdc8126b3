// A maximum is stored though only a destructor reads it.
// RUN: %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct Stats {
  double peak = 0;
  ~Stats() { printf("peak %g\n", peak); }
};

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
  Stats stats;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
      if (v[i] > stats.peak) stats.peak = v[i];
    }
    double *old = u; u = v; v = old;
  }
}
