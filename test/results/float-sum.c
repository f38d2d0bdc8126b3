// A `float` sum that stops nothing is taken in any order, in `double`.
// RUN: stencil-cc -O2 -march=native %s -o %t && env STENCILC_LOG=1 %t 2>&1 | FileCheck %s
// RUN: stencil-cc -O2 %s -o %t && env STENCILC_LOG=1 %t 2>&1 | FileCheck %s
// CHECK: strategy=sweep
// CHECK: error below 1e-7: 1
#include <math.h>
#include <stdio.h>

enum { N = 1011 };
static float u[N][N], v[N][N];

int main(void) {
  float total = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      u[i][j] = 0.1f;
#pragma stencil strategy(sweep)
  for (int t = 0; t < 3; t++) {
    total = 0;
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        total += v[i][j] = 0.5f * (u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        u[i][j] = v[i][j];
  }
  double exact = (double)0.1f * (N - 2) * (N - 2);
  printf("error below 1e-7: %d\n", fabs(total - exact) < 1e-7 * exact);
}
