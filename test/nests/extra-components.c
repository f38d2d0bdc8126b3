// A loop over the fields beyond the named ones may be empty.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --expect=any %s \
// RUN:   -- 41 57 2 -- 41 57 3 -- 41 57 5 | FileCheck %s
// CHECK: run 41 57 2
// CHECK-NEXT: strategy=partial-diamond
// CHECK: run 41 57 3
#include "probe.h"

static void advance(int m, int n, int count, double q[count][m][n], double r[count][m][n]) {
#pragma stencil
  for (int t = 0; t < 7; t++) {
    for (int i = 1; i < m; i++)
      for (int j = 1; j < n; j++) {
        r[0][i][j] = q[0][i - 1][j] * q[1][i][j];
        r[1][i][j] = q[1][i][j - 1] * q[0][i][j];
      }
    for (int v = 2; v < count; v++)
      for (int i = 1; i < m; i++)
        for (int j = 1; j < n; j++)
          r[v][i][j] = 0.5 * q[v][i - 1][j] + 0.25;
    double(*old)[m][n] = q;
    q = r, r = old;
  }
}

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), count = ARG(3);
  double *q = grid(count * m * n, 1, 0.9, 1), *r = grid(count * m * n, 2, 0.9, 1);
  advance(m, n, count, (void *)q, (void *)r);
  DUMP(q, count * m * n);
  DUMP(r, count * m * n);
}
