// The five-point heat stencil in single precision.
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  float *u = malloc(sizeof(float[n][n])), *v = malloc(sizeof(float[n][n]));
  FILL(u, n * n, 1, 1, 2);
  FILL(v, n * n, 1, 1, 2);
  double start = now();
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
#pragma omp simd
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = 0.5f * u[i * n + j] +
                       0.125f * (u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                                 u[i * n + j - 1] + u[i * n + j + 1]);
    float *old = u;
    u = v, v = old;
  }
  ELAPSED(start);
  DUMP(u, n * n);
}
