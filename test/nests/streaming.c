// A store that wraps round the grid has its edges peeled.
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %same-as-plain --exact --strategy=partial-diamond %s \
// RUN:   -- 37 41 5 --expect=tiled -- 3 3 3 -- 2 5 2 -- 1 1 2
#include "probe.h"

static const int dx[5] = {0, 1, 0, -1, 0}, dy[5] = {0, 0, 1, 0, -1};

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double *f = grid(5 * m * n, 1, 0, 1), *g = grid(5 * m * n, 2, 0, 1), *rho = grid(m * n, 3, 0, 1);
  // CHECK: :[[@LINE+2]]:{{.*}} 2-D stencil
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < m; y++)
      for (int x = 0; x < n; x++) {
        int k = y * n + x;
        rho[k] = f[5 * k] + f[5 * k + 1] + f[5 * k + 2] + f[5 * k + 3] + f[5 * k + 4];
        for (int q = 0; q < 5; q++) {
          int to_x = (x + dx[q] + n) % n, to_y = y + dy[q];
          to_y = to_y < 0 ? m - 1 : to_y == m ? 0 : to_y;
          g[5 * (to_y * n + to_x) + q] = 0.4 * f[5 * k + q] + 0.03 * rho[k] * rho[k];
        }
      }
    double *old = f;
    f = g, g = old;
  }
  DUMP(f, 5 * m * n);
  DUMP(g, 5 * m * n);
  DUMP(rho, m * n);
}
