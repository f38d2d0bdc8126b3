// plate SIDE STEPS VISITS. No step of it can be skipped.
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double(*u)[n] = (void *)grid(n * n, 1, 0, 1), (*v)[n] = (void *)grid(n * n, 1, 0, 1), four = argc;
  for (int visit = 0; visit < ARG(3); visit++) {
#pragma stencil relaxed
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / four *
                    (1 - 0.01 * u[i][j]);
      double(*old)[n] = u;
      u = v, v = old;
    }
  }
  printf("%016llx\n", (unsigned long long)probe_hash(u, n * sizeof *u));
}
