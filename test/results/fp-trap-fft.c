// A jump's own arithmetic raises no flag and takes no trap.
// RUN: stencil-cc -O2 %s -o %t -lm
// RUN: %t 5000 | FileCheck %s
// RUN: env STENCILC_LOG=1 %t 5000 trap 2> %t.log | FileCheck %s
// RUN: grep strategy=fft %t.log
// CHECK: 83.876609 flags=0
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
enum { N = 200 };
static double a[N][N], b[N][N];
int main(int argc, char **argv) {
  double (*u)[N] = a, (*v)[N] = b;
  int steps = atoi(argv[1]);
  for (int j = 0; j < N; j++) a[0][j] = b[0][j] = 100;
  feclearexcept(FE_ALL_EXCEPT);
  if (argc > 2) feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    double (*w)[N] = u; u = v; v = w;
  }
  printf("%.6f flags=%d\n", u[10][100], fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW));
}
