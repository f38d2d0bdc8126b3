// A nine-point box: the centre, its sides and its corners.
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double(*u)[n] = (void *)grid(n * n, 1, 1, 2);
  double(*v)[n] = (void *)grid(n * n, 1, 1, 2);
  double start = now();
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
#pragma omp simd
      for (int j = 1; j < n - 1; j++)
        v[i][j] =
            0.4 * u[i][j] +
            0.12 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) +
            0.03 * (u[i - 1][j - 1] + u[i - 1][j + 1] + u[i + 1][j - 1] +
                    u[i + 1][j + 1]);
    double(*old)[n] = u;
    u = v, v = old;
  }
  ELAPSED(start);
  double *cells = (double *)u;
  DUMP(cells, n * n);
}
