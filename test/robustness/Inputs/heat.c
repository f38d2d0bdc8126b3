// A region whose steps can be tiled or skipped, and the same loop as written.
#include "heat.h"
#include "probe.h"
#include <math.h>

static void sweep(int n, const double *u, double *v) {
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < n - 2; j++)
      v[i * n + j] = 0.2 * (u[i * n + j] + u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                            u[i * n + j - 1] + u[i * n + j + 1]);
}

void advance(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    sweep(n, u, v);
    double *old = u;
    u = v, v = old;
  }
}

void advance_plainly(int n, int steps, double *u, double *v) {
  for (int t = 0; t < steps; t++)
    sweep(n, t % 2 ? v : u, t % 2 ? u : v);
}

void require_close(int n, const double *got, const double *wanted) {
  for (int k = 0; k < n * n; k++)
    if (!(fabs(got[k] - wanted[k]) <= 1e-12)) {
      fprintf(stderr, "cell %d is %.17g, not %.17g\n", k, got[k], wanted[k]);
      abort();
    }
}

void check_heat(int n, int steps, int seed) {
  double *grids[4];
  for (int k = 0; k < 4; k++)
    grids[k] = grid(n * n, seed, 0, 1);
  advance(n, steps, grids[0], grids[1]);
  advance_plainly(n, steps, grids[2], grids[3]);
  for (int k = 0; k < 2; k++) {
    require_close(n, grids[k], grids[k + 2]);
    free(grids[k]), free(grids[k + 2]);
  }
}
