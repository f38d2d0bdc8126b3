// Each thread changes its own copy of a firstprivate struct.
// RUN: %same-as-plain --exact -fopenmp %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct params { double dt; };

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
  struct params p = {0.4 * argc};
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel firstprivate(p)
    {
      p.dt *= 0.5; /* a half step, in this team only */
#pragma omp for
      for (int i = 1; i < n - 1; i++) {
        v[i] = u[i] + p.dt * (u[i - 1] - 2 * u[i] + u[i + 1]);
      }
    }
    double *old = u; u = v; v = old;
  }
  printf("dt %g u %.9g\n", p.dt, u[1500]);
}
