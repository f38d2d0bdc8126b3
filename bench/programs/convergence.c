// Runs until the largest change is small; must stop on the same step. Row
// pointers, copy-back.
#include "probe.h"
#include <math.h>

int main(int argc, char **argv) {
  int rows = ARG(1), cols = ARG(2), most = ARG(4), sweeps = 0;
  double limit = REAL_ARG(3), change = 1e9;
  double **a = malloc(rows * sizeof *a), **b = malloc(rows * sizeof *b);
  for (int i = 0; i < rows; i++)
    a[i] = grid(cols, i, 0, i == 0 ? 100 : 1), b[i] = grid(cols, i, 0, 1);
  double start = now();
#pragma stencil
  while (change > limit && sweeps < most) {
    change = 0;
#pragma omp parallel for reduction(max : change)
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < cols - 1; j++) {
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
        change = fmax(change, fabs(b[i][j] - a[i][j]));
      }
#pragma omp parallel for
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < cols - 1; j++)
        a[i][j] = b[i][j];
    if (sweeps % 250 == 0)
      printf("sweep %d, change %.6f\n", sweeps, change);
    sweeps++;
  }
  ELAPSED(start);
  DUMP_INT(sweeps);
  DUMP_REAL(change);
  for (int i = 0; i < rows; i += 1 + rows / 16)
    DUMP(a[i], cols);
}
