// The clause `steady` makes any count of steps stand for infinitely many. The
// plain build is given enough steps to get there.
// RUN: cc -O2 %probe %s -o %t.plain -lm
// RUN: stencil-cc -O2 %probe %s -o %t -lm
// RUN: %t.plain 30001 > %t.want
// RUN: env STENCILC_LOG=1 %t 11 2> %t.log | diff - %t.want
// RUN: %t 1 | diff - %t.want
// RUN: FileCheck %s < %t.log
// CHECK: strategy=fft
// CHECK: strategy=chebyshev
#include "probe.h"

enum { n = 24 };
static double cells[2][n][n], k[n][n];

static void show(void) {
  for (int level = 0; level < 2; level++)
    for (int i = 0; i < n; i += 3)
      printf("%.8f %.8f\n", cells[level][i][0], cells[level][i][i]);
}

int main(int argc, char **argv) {
  int steps = ARG(1);
  double(*u)[n] = cells[0], (*v)[n] = cells[1];
  FILL((double *)cells, 2 * n * n, 1, 0, 1);
  FILL((double *)k, n * n, 2, 0.1, 0.2);
#pragma stencil steady
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      u[i][0] = u[i][1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.2 * (u[i][j] + u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) + 1e-3;
    double(*old)[n] = u;
    u = v, v = old;
  }
  show();
#pragma stencil steady
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = u[i][j] + k[i][j] * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
    double(*old)[n] = u;
    u = v, v = old;
  }
  show();
}
