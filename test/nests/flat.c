// Loops over a flat index become loops over rows and columns.
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %same-as-plain --exact --strategy=partial-diamond %s \
// RUN:   -- 37 41 5 --expect=tiled -- 4 3 3 -- 3 5 2
#include "probe.h"

#define STAR(k) 0.2 * (u[k] + u[k - 1] + u[k + 1] + u[k - n] + u[k + n]) - 0.1 * u[k] * u[k]
#define SWAP() { double *old = u; u = v, v = old; }
#define KERNEL(name) static void name(int m, int n, int steps, double *u, double *v)

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(row_at_a_time) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int c = 0; c < n; c++)
      u[c] = u[c + 2 * n];
    for (int c = m * n - n; c < m * n; c++)
      u[c] = u[c - 2 * n];
    for (int c = 0; c < m * n; c += n)
      u[c] = u[c + 2];
    for (int c = m * n - 1; c >= 0; c -= n)
      u[c] = u[c - 2];
    for (int row = n; row <= m * n - 2 * n; row += n)
      for (int k = row + 1; k < row + n - 1; k++)
        v[k] = STAR(k);
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(column_by_subtraction) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < m * n; k++) {
      int i = k / n, j = k - i * n;
      if (i == 0 || i == m - 1 || j == 0 || j == n - 1)
        v[k] = 0.01 * (i + 2 * j);
      else
        v[k] = STAR(k);
    }
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(edges_skipped) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (size_t k = 0; k < (size_t)m * n; k++) {
      if (k < n || k >= (size_t)m * n - n || k % n == 0 || k % n == n - 1)
        continue;
      v[k] = STAR(k);
    }
    SWAP();
  }
}

// The ends of the rows are computed too, from the rows next to them.
// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(straight_through) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int k = n + 1; k < m * n - n - 1; k++)
      v[k] = STAR(k);
    for (int k = n + 1; k < m * n - n - 1; k++)
      u[k] = v[k];
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(whole_rows) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 0; j < n; j++)
        v[i * n + j] = STAR(i * n + j);
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(interior_numbered) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int p = 0; p < (m - 2) * (n - 2); p++) {
      int k = (1 + p / (n - 2)) * n + 1 + p % (n - 2);
      v[k] = STAR(k);
    }
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 3-D stencil
KERNEL(periodic_cube) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < m * m * n; k++) {
      int x = k % n, y = k / n % m, z = k / (m * n);
      v[k] = 0.3 * (u[k - x + (x + 1) % n] + u[(z * m + (y + m - 1) % m) * n + x] +
                    u[((z + 1) % m * m + y) * n + x] * u[k]);
    }
    SWAP();
  }
}

int main(int argc, char **argv) {
  void (*all[])(int, int, int, double *, double *) = {
      row_at_a_time, column_by_subtraction, edges_skipped, straight_through,
      whole_rows,    interior_numbered,     periodic_cube};
  int m = ARG(1), n = ARG(2);
  for (size_t k = 0; k < sizeof all / sizeof *all; k++) {
    int cells = all[k] == periodic_cube ? m * m * n : m * n;
    double *u = grid(cells, 1, 0, 1), *v = grid(cells, 2, 0, 1);
    all[k](m, n, ARG(3), u, v);
    DUMP(u, cells);
    DUMP(v, cells);
  }
}
