// A macro that is defined late must not rename a member in the call site.
// RUN: %same-as-plain --exact %s
#include <stdio.h>
#include <stdlib.h>

struct { double dt, r; } p = {0.1, 0.3};
static double rate(void) { return p.r; }

#define r dt /* From here on only. */

int main(int argc, char **argv) {
  int n = 3000 + argc;
  double *u = calloc(n, sizeof *u), *v = calloc(n, sizeof *v);
  u[n / 2] = 1;
  p.dt *= argc;
#pragma stencil
  for (int t = 0; t < 100; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + rate() * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u; u = v; v = old;
  }
  printf("%.6g\n", u[n / 2]);
}
