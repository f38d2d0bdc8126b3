// A scalar whose expression shares its parts is written out once for each part.
// RUN: ulimit -t 10 && %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns the time step that it used. */
static double step(int n, double *u, double *v, double c) {
  double dt = c;
  for (int k = 0; k < 30; k++) dt = 0.5 * (dt + c / dt); /* Newton */
  for (int i = 1; i < n - 1; i++) v[i] = u[i] + dt * (u[i - 1] - 2 * u[i] + u[i + 1]);
  return dt;
}

void run(int n, int steps, double *u, double *v, double c) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double dt = step(n, u, v, c);
    double *old = u; u = v; v = old;
    printf("%d %g\n", t, dt);
  }
}

int main(void) {
  enum { n = 5000 };
  static double u[n], v[n];
  u[n / 2] = 1;
  run(n, 10, u, v, 0.04);
  printf("%a %a\n", u[n / 2], v[n / 2 + 3]);
}
