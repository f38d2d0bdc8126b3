// Each loop has something that the simplest stencils lack.
// REQUIRES: verilator
// RUN: %same-on-fpga --fpga-par=3 --grid=64 %s -- NODES=1,2,4 STALLS=0,40 23 19 7 \
// RUN:   -- STALLS=0,40 LATENCY=2 9 64 4 -- 6 6 3 | FileCheck %s
// CHECK-COUNT-8: strategy=fpga
// RUN: stencilc --emit=verilog --fpga-par=3 %s -o %t.sv -- %probe
// RUN: verilator --lint-only -Wall %t.sv
// RUN: stencilc --emit=verilog --fpga-par=1 --fpga-nodes=1 %s -o %t.sv -- %probe
// RUN: verilator --lint-only -Wall %t.sv
#include "probe.h"
#include <math.h>

#define SWAP(a, b) do { __typeof__(a) held = a; a = b; b = held; } while (0)

int main(int argc, char **argv) {
  int ny = ARG(1), nx = ARG(2), T = ARG(3), n = ny * nx;
  double(*a)[nx] = (void *)grid(n, 1, -1, 1), (*b)[nx] = (void *)grid(n, 2, -1, 1);
  double(*c)[nx] = (void *)grid(n, 3, -1, 1), (*w)[nx] = (void *)grid(n, 4, 1, 2);
  double *across = grid(nx, 5, 0, 0.5), *down = grid(ny, 6, 0, 0.5), r = 1.0 / T;
  float *f = malloc(n * sizeof *f), *g = malloc(n * sizeof *g);
  FILL(f, n, 7, -1, 1);
  FILL(g, n, 8, -1, 1);

  // Three levels, unequal halos, and weights for each point, row and column.
#pragma stencil
  for (int t = 0; t < T; t++) {
    for (int i = 2; i < ny - 1; i++)
      for (int j = 1; j < nx - 4; j++)
        c[i][j] = down[i] * b[i - 2][j + 4] + across[j + 1] * b[i + 1][j - 1] - a[i][j] / w[i - 1][j];
    SWAP(a, b);
    SWAP(b, c);
  }
  DUMP((double *)a, n); DUMP((double *)b, n); DUMP((double *)c, n);

  // Two precisions, choices, two results at once, and a statement between steps.
  double *p = *a, *q = *b;
#pragma stencil
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < n - 5; i++) {
      g[i] = fmax(0.3 * f[i - 1], -p[i + 5]) + (f[i] <= f[i + 1] && r < 1 ? fabsf(f[i]) : 0.25f);
      q[i] = fmin(p[i - 1], sqrt(r)) * (p[i] != f[i]);
    }
    SWAP(f, g);
    SWAP(p, q);
    if (t % 3 == 2)
      DUMP_REAL(f[n / 2]);
  }
  DUMP(f, n); DUMP(g, n); DUMP(p, n); DUMP(q, n);

  // Edges, a sweep that loads nothing, and a copy back.
#pragma stencil
  for (int t = 0; t < T; t++) {
    for (int i = 1; i < ny - 1; i++)
      a[i][nx - 1] = a[i][nx - 2];
    for (int j = 0; j < nx; j++)
      a[0][j] = r;
    for (int j = 0; j < nx; j++)
      a[ny - 1][j] = a[ny - 2][j];
    for (int i = 1; i < ny - 1; i++)
      for (int j = 1; j < nx - 1; j++)
        b[i][j] = a[i - 1][j] - a[i + 1][j + 1];
    for (int i = 1; i < ny - 1; i++)
      for (int j = 1; j < nx - 1; j++)
        a[i][j] = b[i][j];
  }
  DUMP((double *)a, n); DUMP((double *)b, n);

  // Staggered fields, each updated in place.
#pragma stencil
  for (int t = 0; t < T; t++) {
    for (int i = 0; i < n - 1; i++)
      f[i] += g[i + 1] - g[i];
    for (int i = 0; i < n - 1; i++)
      g[i + 1] += 0.5f * (f[i + 1] - f[i]);
  }
  DUMP(f, n); DUMP(g, n);

  // In place from old values: ahead of an upward loop, and behind a downward one.
#pragma stencil
  for (int t = 0; t < T; t++)
    for (int i = 0; i < n - 7; i++)
      f[i] = f[i + 7] - f[i];
#pragma stencil
  for (int t = 0; t < T; t++)
    for (int i = ny - 1; i > 0; i--)
      for (int j = 0; j < nx - 1; j++)
        c[i][j] = c[i - 1][j + 1] + w[i][j];
  DUMP(f, n); DUMP((double *)c, n);

  // Tables of rows, and no halo at all.
  double **u = malloc(ny * sizeof *u), **v = malloc(ny * sizeof *v);
  for (int i = 0; i < ny; i++)
    u[i] = grid(nx, 10 + i, 0, 1), v[i] = grid(nx, 100 + i, 0, 1);
#pragma stencil
  for (int t = 0; t < T; t++) {
    for (int i = 0; i < ny; i++)
      for (int j = 1; j < nx - 1; j++)
        v[i][j] = u[i][j - 1] - u[i][j + 1];
    SWAP(u, v);
  }
  for (int i = 0; i < ny; i++) {
    DUMP(u[i], nx); DUMP(v[i], nx);
  }

  // Three unequal axes, with neighbours on the diagonals.
  float *cells = malloc(2 * 9 * n * sizeof *cells), (*x)[ny][nx] = (void *)cells, (*y)[ny][nx] = x + 9;
  FILL(cells, 2 * 9 * n, 9, -1, 1);
#pragma stencil
  for (int t = 0; t < T; t++) {
    for (int k = 1; k < 7; k++)
      for (int i = 1; i < ny - 1; i++)
        for (int j = 1; j < nx - 1; j++)
          y[k][i][j] = x[k + 2][i - 1][j + 1] - x[k][i + 1][j] + x[k - 1][i + 1][j - 1];
    SWAP(x, y);
  }
  DUMP(cells, 2 * 9 * n);
}
