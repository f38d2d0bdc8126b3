// In a table of rows, a layer may start at a column that is known at run time.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --expect=any %s \
// RUN:   -- 41 57 6 6 -- 41 57 6 3 | FileCheck %s
// CHECK: run 41 57 6 6
// CHECK-NEXT: strategy=partial-diamond
// The two layers then share columns.
// CHECK: run 41 57 6 3
// CHECK-NEXT: strategy=original {{.*}}overlap
#include "probe.h"

static void absorb(int m, int n, int width, int second, double **u, double **v, double **psi) {
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] += 0.2 * (u[i + 1][j] - u[i][j - 1]);
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < width; j++) {
        psi[i][j] = 0.9 * psi[i][j] + 0.1 * u[i][j];
        v[i][j] -= 0.1 * psi[i][j];
      }
    for (int i = 1; i < m - 1; i++)
      for (int j = n - width; j < n - 1; j++) {
        int h = j - n + width + second;
        psi[i][h] = 0.9 * psi[i][h] + 0.1 * u[i][j];
        v[i][j] -= 0.1 * psi[i][h];
      }
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] += 0.2 * (v[i][j + 1] - v[i - 1][j]);
  }
}

static double **table(int m, int n, int seed) {
  double **rows = malloc(m * sizeof *rows);
  for (int i = 0; i < m; i++)
    rows[i] = grid(n, seed + i, 0, 1);
  return rows;
}

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), width = ARG(3);
  double **u = table(m, n, 100), **v = table(m, n, 200), **psi = table(m, 2 * width, 300);
  absorb(m, n, width, ARG(4), u, v, psi);
  for (int i = 0; i < m; i++) {
    DUMP(u[i], n);
    DUMP(psi[i], 2 * width);
  }
}
