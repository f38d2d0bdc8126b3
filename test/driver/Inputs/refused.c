#include <stdlib.h>

void shake(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] + u[i + 1] + rand();
    double *old = u;
    u = v, v = old;
  }
}
