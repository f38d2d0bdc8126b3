// A memmove picks its own direction, and leaves that of the loops round it.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 9 23 4
#include "probe.h"
#include <string.h>
int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double *u = grid(m * n, 1, 0, 1);
  size_t bytes = (n - 2) * sizeof *u;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] = 0.5 * (u[i * n + j] + u[i * n + j + 1]) + 0.01 * i;
    for (int i = 3; i < m - 3; i++)
      memmove(u + i * n + 1, u + (i - 1) * n + 2, bytes);
    for (int i = m - 2; i > 5; i--)
      memmove(u + i * n + 1, u + (i + 1) * n + 1, bytes);
    for (int i = 1; i < m - 1; i++)
      if (u[i * n] > 0.5)
        memmove(u + i * n + 2, u + i * n + 1, bytes);
  }
  DUMP(u, m * n);
}
