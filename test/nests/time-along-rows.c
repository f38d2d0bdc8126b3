// The loop over columns is tried as a time loop. Its steps move along the rows of
// a table, and must not be taken for a stride of the table itself.
// RUN: env STENCILC_STRATEGY=sweep %same-as-plain --exact --expect=any %s -- 40 30 3
#include "probe.h"

int main(int argc, char **argv) {
  long rows = ARG(1), columns = ARG(2);
  int m = rows, n = columns, steps = ARG(3);
  int **u = malloc(m * sizeof *u), **v = malloc(m * sizeof *v), *column = calloc(m, sizeof *column);
  for (int i = 0; i < m; i++)
  {
    u[i] = malloc(n * sizeof **u), v[i] = calloc(n, sizeof **v);
    FILL(u[i], n, i, 0, 99);
  }
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = (u[i][j] + u[i][j + 1]) % 97;
    for (int j = 1; j < n - 1; j++) {
      column[m - 1] = 1;
      for (int i = 0; i < m - 1; i++)
        column[i] = u[i][j];
      for (int i = 1; i < m - 1; i++)
        u[i][j] = (column[i] + column[i + 1]) % 97;
    }
    int **old = u;
    u = v, v = old;
  }
  for (int i = 0; i < m; i++)
    DUMP(u[i], n);
}
