// A copy that moves the grid by a row makes the data drift. On the small grid
// where a linear form is validated, the data is gone after a few steps, and a
// form that ignored the copy would pass.
// RUN: stencilc --relaxed --explain-all %s -- %probe 2>&1 | FileCheck %s
// RUN: %same-as-plain --relaxed %s -- 300 200 150
// CHECK-COUNT-2: fft does not apply: a copy moves the grid between two sweeps
#include "probe.h"

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double(*u)[n] = malloc(m * sizeof *u), (*v)[n] = malloc(m * sizeof *v);
  FILL(*u, m * n, 1, 1, 2);
  FILL(*v, m * n, 2, 1, 2);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25 * u[i][j - 1] + 0.5 * u[i][j] + 0.25 * u[i][j + 1];
    double(*old)[n] = u;
    u = v, v = old;
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = u[i + 1][j];
  }
  DUMP(*u, m * n);

  // The first columns stay where they are, and so keep their data.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.5 * u[i][j - 1] + 0.5 * u[i][j];
    double(*old)[n] = u;
    u = v, v = old;
    for (int i = 1; i < m - 1; i++)
      for (int j = 2; j < n - 1; j++)
        u[i][j] = u[i + 1][j];
  }
  DUMP(*u, m * n);
}
