// A Jacobi sweep into a second array, which is then copied back.
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double *cells = grid(n * n, 1, 1, 2), (*a)[n] = (void *)cells;
  double(*b)[n] = (void *)grid(n * n, 2, 0, 1);
  double start = now();
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
#pragma omp simd
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] +
                         a[i - 1][j]);
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
#pragma omp simd
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i][j];
  }
  ELAPSED(start);
  DUMP(cells, n * n);
}
