// A body in braces that the entry's work replaces as a whole, or that ends in a
// barrier, still calls the entry once for each batch.
// RUN: %same-as-plain --exact -fopenmp --threads=1,3 --strategy=partial-diamond --expect=tiled %s -- 3001 9
#include "probe.h"

#define STEP()                                                                 \
  for (int i = 1; i < n; i++)                                                  \
    v[i] += 0.1 * u[i - 1] * u[i];                                             \
  for (int i = 1; i < n; i++)                                                  \
    u[i] -= 0.1 * v[i];

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    u[0] = 0.1 * t;
    STEP()
  }
#pragma omp parallel
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp for
    for (int i = 1; i < n; i++)
      v[i] += 0.1 * u[i - 1] * u[i];
#pragma omp for nowait
    for (int i = 1; i < n; i++)
      u[i] -= 0.1 * v[i];
#pragma omp barrier
  }
  DUMP(u, n);
  DUMP(v, n);
}
