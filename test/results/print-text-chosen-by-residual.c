// The text that is printed depends on that step's residual.
// RUN: %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
  u[1500] = 9;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double change = 0;
    for (int i = 1; i < n - 1; i++) {
      v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
      change = fmax(change, fabs(v[i] - u[i]));
    }
    double *old = u; u = v; v = old;
    if (t % 50 == 0) printf("%d:%s ", t, change < 0.1 ? "converged" : "running");
  }
}
