// Statements that share a loop, or a value read earlier, keep their order.
// RUN: %same-as-plain --exact %s -- 90 103 9
#include "probe.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double *a = grid(m * n, 1, 0, 1), *b = grid(m * n, 2, 0, 1);
  double(*u)[n] = (void *)a, (*v)[n] = (void *)b;
  // The copy feeds the next row.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < m - 1; i++) {
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.5 * (u[i - 1][j] + u[i + 1][j]);
      for (int j = 1; j < n - 1; j++)
        u[i][j] = v[i][j];
    }
  DUMP(a, m * n);
  // A value is read before the sweep that changes it.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < m - 1; i++) {
      double first = u[i][1];
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.3 * (first + u[i][j - 1] + u[i][j + 1]);
    }
  DUMP(a, m * n);
  // Blocks change the order of an update in place.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int jj = 1; jj < n - 1; jj += 16)
      for (int i = 1; i < m - 1; i++)
        for (int j = jj; j < MIN(jj + 16, n - 1); j++)
          u[i][j] = 0.5 * (u[i - 1][j + 1] + u[i + 1][j - 1]);
  DUMP(a, m * n);
  // A pointer to one cell of a grid is no scalar.
  double *cell = &v[5][7];
#pragma stencil
  for (int t = 0; t < steps; t++) {
    *cell = t;
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.5 * (v[i - 1][j] + v[i][j + 1]);
  }
  DUMP(b, m * n);
  // Two sums into one scalar, the second under a test, and blocks out of place.
  double sum = 0;
  int count = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int ii = 1; ii < m - 1; ii += 8)
      for (int i = ii; i < ii + 8 && i < m - 1; i++)
        for (int j = n - 2; j > 0; j--)
          v[i][j] = 0.5 * (u[i - 1][j] + u[i][j + 1]);
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        sum += v[i][j];
        if (v[i][j] > 0.5)
          sum -= u[i][j], count++;
        u[i][j] = v[i][j];
      }
  }
  DUMP(a, m * n);
  DUMP_REAL(sum), DUMP_INT(count);
}
