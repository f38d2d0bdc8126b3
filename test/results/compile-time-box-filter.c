// A 3-D box gets kernels for small radii only. Larger ones run as written.
// RUN: ulimit -t 60 && %same-as-plain --exact %s -- 1
// RUN: stencilc --explain-all %s 2>&1 | FileCheck %s
// CHECK-COUNT-3: remark: 3-D stencil of
// CHECK-NOT: 3-D stencil of
#include <stdio.h>
#include <stdlib.h>

double w[33][33][33];

/* A 3-D filter whose radius is known at run time. */
void run(int n, int steps, int r, double (*a)[n][n], double (*b)[n][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = r; i < n - r; i++)
      for (int j = r; j < n - r; j++)
        for (int k = r; k < n - r; k++) {
          double sum = 0;
          for (int x = -r; x <= r; x++)
            for (int y = -r; y <= r; y++)
              for (int z = -r; z <= r; z++)
                sum += w[x + r][y + r][z + r] * a[i + x][j + y][k + z];
          b[i][j][k] = sum;
        }
    double (*old)[n][n] = a; a = b; b = old;
  }
}

int main(int argc, char **argv) {
  enum { n = 24 };
  static double a[n][n][n], b[n][n][n];
  for (int i = 0; i < n * n * n; i++) {
    a[i / n / n][i / n % n][i % n] = i % 7;
    w[i % 3][i % 5][i % 4] = 0.01 * (i % 6);
  }
  run(n, 4, atoi(argv[1]), a, b);
  printf("%a %a\n", a[9][10][11], b[3][4][5]);
}
