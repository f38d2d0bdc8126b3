// Three staggered fields updated in place over different ranges, with a driven
// edge.
#include "probe.h"

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double *e_ = grid(m * n, 1, 0, 1), *hx_ = grid(m * (n - 1), 2, 0, 1);
  double *hy_ = grid((m - 1) * n, 3, 0, 1), *drive = grid(steps, 4, -1, 1);
  double(*e)[n] = (void *)e_, (*hx)[n - 1] = (void *)hx_,
  (*hy)[n] = (void *)hy_;
  double start = now();
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 0; i < m; i++)
#pragma omp simd
      for (int j = 0; j < n - 1; j++)
        hx[i][j] -= 0.6 * (e[i][j + 1] - e[i][j]);
#pragma omp parallel for
    for (int i = 0; i < m - 1; i++)
#pragma omp simd
      for (int j = 0; j < n; j++)
        hy[i][j] += 0.6 * (e[i + 1][j] - e[i][j]);
#pragma omp parallel for
    for (int i = 1; i < m - 1; i++)
#pragma omp simd
      for (int j = 1; j < n - 1; j++)
        e[i][j] +=
            0.6 * ((hy[i][j] - hy[i - 1][j]) - (hx[i][j] - hx[i][j - 1]));
    for (int i = 0; i < m; i++)
      e[i][0] = drive[t];
  }
  ELAPSED(start);
  DUMP(e_, m * n);
  DUMP(hx_, m * (n - 1));
  DUMP(hy_, (m - 1) * n);
}
