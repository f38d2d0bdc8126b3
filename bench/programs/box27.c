// A 27-point box, with one weight for each distance from the centre.
#include "probe.h"

#define SIDES(i)                                                               \
  (u[i][j - 1][k] + u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1])
#define CORNERS(i)                                                             \
  (u[i][j - 1][k - 1] + u[i][j - 1][k + 1] + u[i][j + 1][k - 1] +              \
   u[i][j + 1][k + 1])

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double(*u)[n][n] = (void *)grid(n * n * n, 1, 1, 2);
  double(*v)[n][n] = (void *)grid(n * n * n, 1, 1, 2);
  double start = now();
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
#pragma omp simd
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = 0.2 * u[i][j][k] +
                       0.08 * (SIDES(i) + u[i - 1][j][k] + u[i + 1][j][k]) +
                       0.02 * (CORNERS(i) + SIDES(i - 1) + SIDES(i + 1)) +
                       0.01 * (CORNERS(i - 1) + CORNERS(i + 1));
    double(*old)[n][n] = u;
    u = v, v = old;
  }
  ELAPSED(start);
  double *cells = (double *)u;
  DUMP(cells, n * n * n);
}
