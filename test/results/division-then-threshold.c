// 49 * (1.0 / 49) is below 1, so an inverted division erodes every cell. Only
// `relaxed` inverts; a power of two has an exact inverse.
// RUN: %same-as-plain --strict --tolerance=0 --expect=optimized %s -- 201
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --check-prefix=DEFAULT
// RUN: stencilc --explain-all %s -- %probe -DCELLS=64 2>&1 | FileCheck %s --check-prefix=INVERTED
// RUN: stencilc --explain-all --relaxed %s -- %probe 2>&1 | FileCheck %s --check-prefix=INVERTED
// DEFAULT: multiplicative inversion does not apply: it changes the rounding, which only 'relaxed' allows
// INVERTED: multiplicative inversion applies, to 1 division
#include "probe.h"

#ifndef CELLS
#define CELLS 49
#endif

int main(int argc, char **argv) {
  int n = ARG(1), solid = 0;
  double(*u)[n] = calloc(n, sizeof *u), (*mean)[n] = calloc(n, sizeof *u);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      u[i][j] = i != n / 2 || j != n / 2;
#pragma stencil
  for (int t = 0; t < 5; t++) {
    for (int i = 3; i < n - 3; i++)
      for (int j = 3; j < n - 3; j++) {
        double sum = 0;
        for (int a = -3; a <= 3; a++)
          for (int b = -3; b <= 3; b++)
            sum += u[i + a][j + b];
        mean[i][j] = sum / CELLS;
      }
    for (int i = 3; i < n - 3; i++)
      for (int j = 3; j < n - 3; j++)
        u[i][j] = mean[i][j] >= 1;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      solid += u[i][j];
  DUMP_INT(solid);
  DUMP(mean[0], n * n);
}
