// Every strategy takes steps whose shrinking sweeps have no points left.
// RUN: for strategy in sweep rect partial-diamond diamond mwd packed; do \
// RUN:   STENCILC_STRATEGY=$strategy %same-as-plain --exact --strict --expect=any %s -- 12 0 -- 12 1 || exit 1; \
// RUN: done
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), is_on = ARG(2), late = is_on * n;
  double(*u)[n][n] = (void *)grid(n * n * n, 1, 0, 1), (*v)[n][n] = (void *)grid(n * n * n, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1 + t; i < late - 1 - t; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = u[i - 1][j][k] + u[i][j + 1][k] * u[i][j][k - 1];
    for (int i = 1 + t; i < late - 1 - t; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          u[i][j][k] = 0.3 * (v[i + 1][j][k] + v[i][j - 1][k] + v[i][j][k + 1]);
  }
  double *cells = (double *)u;
  DUMP(cells, n * n * n);
}
