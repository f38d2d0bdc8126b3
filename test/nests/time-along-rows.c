// The loop over columns is tried as a time loop. Its steps move along the rows of
// a table, and must not be taken for a stride of the table itself.
// RUN: env STENCILC_STRATEGY=sweep %same-as-plain --exact --expect=any %s -- 40 30 3
#include "probe.h"

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double **u = malloc(m * sizeof *u), **v = malloc(m * sizeof *v), *column = grid(m, 1, 0, 1);
  for (int i = 0; i < m; i++)
    u[i] = grid(n, i, 0, 1), v[i] = grid(n, m + i, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.5 * (u[i][j] + u[i][j + 1]);
    for (int j = 1; j < n - 1; j++) {
      column[m - 1] = 1;
      for (int i = 0; i < m - 1; i++)
        column[i] = u[i][j];
      for (int i = 1; i < m - 1; i++)
        u[i][j] = 0.5 * (column[i] + column[i + 1]);
    }
    double **old = u;
    u = v, v = old;
  }
  for (int i = 0; i < m; i++)
    DUMP(u[i], n);
}
