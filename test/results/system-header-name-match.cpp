// A library's method is not std::forward, whatever its name.
// RUN: %same-as-plain --exact -isystem%S/Inputs/vendor %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <clock.h>

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
  Clock clk;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u; u = v; v = old;
    u[0] = sin(clk.time);
    clk.forward();
  }
  printf("time %g\n", clk.time);
}
