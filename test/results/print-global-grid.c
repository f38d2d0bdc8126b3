// A statement between sweeps reads the grid by its global name.
// RUN: %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 3001 };
static double grid[n], work[n];

static void report(int t) { printf("%d:%.6f ", t, grid[n / 2]); }

void solve(double *u, double *v, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    for (int i = 1; i < n - 1; i++)
      u[i] = v[i];
    if (t % 50 == 0) report(t);
  }
}

int main(void) {
  grid[n / 2] = 1;
  solve(grid, work, 101);
}
