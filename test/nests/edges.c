// Edges that are told apart in the body, mirrored, wrapped or kept in layers.
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %same-as-plain --exact --strategy=partial-diamond %s \
// RUN:   -- 64 32 5 2 --expect=tiled -- 32 64 3 3 --expect=tiled -- 4 4 3 1 -- 16 16 2 5
#include "probe.h"

#define U(i, j) u[(i) * n + (j)]
#define V(i, j) v[(i) * n + (j)]
#define SWAP() { double *old = u; u = v, v = old; }
#define KERNEL(name) static void name(int m, int n, int steps, int depth, double *u, double *v)
#define CROSS(at)                                                              \
  for (int i = 0; i < m; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      V(i, j) = 0.2 * (U(at(i - 2, m), j) + U(at(i + 1, m), j) + U(i, j) * U(i, j) + \
                       U(i, at(j - 1, n)) + U(at(i - 1, m), at(j + 2, n)));    \
  SWAP()

static int about_cell(int k, int n) { k = abs(k); return k < n ? k : 2 * n - 2 - k; }
static int about_face(int k, int n) { return k < 0 ? -k - 1 : k >= n ? 2 * n - 1 - k : k; }
static int twice(int k, int n) { return (k % n + n) % n; }
static int corrected(int k, int n) { int r = k % n; return r < 0 ? r + n : r; }
static int masked(int k, int n) { return k & (n - 1); }

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(mirrored) {
#pragma stencil
  for (int t = 0; t < steps; t++) { CROSS(about_cell); CROSS(about_face); }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(periodic) {
#pragma stencil
  for (int t = 0; t < steps; t++) { CROSS(twice); CROSS(corrected); CROSS(masked); }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(chain) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        double d;
        if (i == 0 && j == 0)
          d = U(0, 1) + U(1, 0);
        else if (i == m - 1 && j == n - 1)
          d = U(i, j - 1) + U(m - 2, j);
        else if (i == 0)
          d = u[j] + u[n + j];
        else if (j == n - 1)
          d = U(i - 1, j) + U(i, n - 2);
        else if (i == m - 1)
          d = U(i - 1, j) + U(i, j + 1);
        else if (j == 0)
          d = u[i * n + 1] + u[(i + 1) * n];
        else
          d = 0.5 * (U(i - 1, j) + U(i + 1, j) + U(i, j - 1) + U(i, j + 1));
        V(i, j) = 0.4 * d * U(i, j);
      }
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(ghost_layers) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = depth; i < m - depth; i++)
      for (int k = 1; k <= depth; k++) {
        U(i, depth - k) = U(i, depth + k - 1);
        U(i, n - 1 - depth + k) = -U(i, n - depth - k);
      }
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++) {
        U(k, j) = U(m - 2 * depth + k, j);
        U(m - depth + k, j) = U(depth + k, j);
      }
    for (int i = depth; i < m - depth; i++)
      for (int j = depth; j < n - depth; j++)
        V(i, j) = 0.25 * (U(i - 1, j) + U(i + 1, j) + U(i, j - 1) + U(i, j + 1) * U(i, j));
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(statements_for_each_row) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++) {
      const double *up = &U(i - 1, 0), *here = up + n, weight = 0.25 - 0.001 * i;
      V(i, 0) = here[1];
      for (int j = 1; j < n - 1; j++)
        V(i, j) = weight * (up[j] + here[j + n] + here[j - 1] + here[j + 1] * here[j]);
      V(i, n - 1) = V(i, n - 2);
    }
    SWAP();
  }
}

// The red points of a row are in `u`, and its black ones in `v`.
// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(colours_apart) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1 - i % 2; j < n - i % 2; j++)
        U(i, j) = 0.25 * (V(i - 1, j) + V(i + 1, j) + V(i, j) * U(i, j) + V(i, i % 2 ? j + 1 : j - 1));
    for (int i = 1; i < m - 1; i++)
      for (int j = 1 + (i & 1); j < 2 * n - 1; j += 2)
        V(i, j / 2) = 0.25 * (U(i - 1, j / 2) + U(i + 1, j / 2) + U(i, (j - 1) / 2) + U(i, (j + 1) / 2));
  }
}

int main(int argc, char **argv) {
  void (*all[])(int, int, int, int, double *, double *) = {
      mirrored, periodic, chain, ghost_layers, statements_for_each_row, colours_apart};
  int m = ARG(1), n = ARG(2);
  for (size_t k = 0; k < sizeof all / sizeof *all; k++) {
    double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1);
    all[k](m, n, ARG(3), ARG(4), u, v);
    DUMP(u, m * n);
    DUMP(v, m * n);
  }
}
