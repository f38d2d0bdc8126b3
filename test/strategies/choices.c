// Choices between vectors that GCC 12 rejects at -O0, or crashes on at -O2 for
// its default x86-64 target, if they are written in the obvious way.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 5 9 37 5
// RUN: stencilc --strict %s -o %t.c -- %probe
// RUN: cc -O0 %probe -I%build/include -c %t.c -o %t.o
// RUN: cc -O2 %probe -I%build/include -c %t.c -o %t.o
#include "probe.h"
int main(int argc, char **argv) {
  int l = ARG(1), m = ARG(2), n = ARG(3), steps = ARG(4);
  double(*u)[m][n] = (void *)grid(l * m * n, 1, 0, 1), (*v)[m][n] = (void *)grid(l * m * n, 2, 0, 1);
#pragma stencil exact
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < l - 1; i++)
      for (int j = 1; j < m - 1; j++)
        for (int k = 1; k < n - 1; k++) {
          double a = 0.55 * u[i][j][k - 1] + 0.44 * u[i][j - 1][k];
          double b = 0.55 * u[i ? i - 1 : 1][j][k] + 0.44 * u[i][j - 1][k + 1];
          v[i][j][k] = 0.6 * u[i][j][k] + 0.3 * (a > b ? a : b) +
                       u[i][j + 1][k] / (20 + u[i + 1][j][k] * u[i + 1][j][k]);
        }
    for (int i = 0; i < l; i++)
      for (int j = 0; j < m; j++)
        for (int k = 0; k < n; k++) {
          int low = t % 3 && v[i][j][k] < u[i][j][k];
          u[i][j][k] = low ? 0.5 : v[i][j][k];
          v[i][j][k] = low ? v[i][j][k] : 0.25;
        }
  }
#pragma stencil exact
  for (int t = 0; t < steps; t++) {
    for (int j = 2; j < m - 2; j++)
      for (int k = 2; k < n - 2; k++)
        v[0][j][k] = 0.6 * u[0][j][k] +
                     0.3 * (k == n / 3 ? 0.5 * u[0][j + 2][k] +
                                             0.4 * (u[0][j + 1][k] > 0.3 ? u[0][j][k + 1] : u[0][j][k - 1])
                                       : u[0][j][k + 1]);
    double(*old)[m][n] = u;
    u = v, v = old;
  }
  DUMP((double *)u, l * m * n);
}
