#include "heat.h"
#include <stdio.h>
#include <stdlib.h>

double heat(int n, int steps) {
  double *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v);
  for (int i = 0; i < n; i++)
    u[i] = v[i] = i % 7;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = WEIGHT * (u[i - 1] + u[i + 1]) + 0.5 * u[i];
    double *old = u;
    u = v, v = old;
  }
  printf("%s:%d\n", __FILE__, __LINE__);
  return u[n / 2];
}
