// A scalar keeps its last value when a sweep has no points: here because its
// range has shrunk away, or because a row has none of its colour.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 9 20 14 -- 9 3 4 --expect=any \
// RUN:   -- 8 3 4 --expect=any -- 30 20 5 --expect=sweep
#include "probe.h"
int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double *u = grid(m * n, 1, 0, 1), last = 7;
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1 + t; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        last = u[i * n + j] = 0.5 * (u[i * n + j + 1] + u[i * n + j + n]);
  DUMP_REAL(last);
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < m - 1; i++)
      for (int j = 1 + i % 2; j < n - 1; j += 2)
        last = u[i * n + j] = 0.5 * (u[i * n + j + 1] + u[i * n + j + n]);
  DUMP_REAL(last);
  DUMP(u, m * n);
}
