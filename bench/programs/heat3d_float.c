// The seven-point heat stencil in single precision.
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), count = n * n * n;
  float *cells = malloc(2 * sizeof(float[n][n][n]));
  FILL(cells, 2 * count, 1, 1, 2);
  float(*u)[n][n] = (void *)cells, (*v)[n][n] = (void *)(cells + count);
  double start = now();
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
#pragma omp simd
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] =
              0.25f * u[i][j][k] +
              0.125f * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                        u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    float(*old)[n][n] = u;
    u = v, v = old;
  }
  ELAPSED(start);
  DUMP(cells, 2 * count);
}
