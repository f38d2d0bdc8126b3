// Setting a thread's copy of a reduction variable leaves the total alone.
// RUN: %same-as-plain --exact -fopenmp %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
  long hot = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel reduction(+ : hot)
    {
      hot = 0; /* this thread's own count */
#pragma omp for
      for (int i = 1; i < n - 1; i++) {
        v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
        hot += v[i] > 0.5;
      }
    }
    double *old = u; u = v; v = old;
  }
  printf("hot cell-steps %ld\n", hot);
}
