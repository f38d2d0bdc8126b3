// Absorbing layers with thin arrays of their own get the grid's coordinates.
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %same-as-plain --exact --strategy=partial-diamond %s \
// RUN:   -- 47 53 5 6 --expect=tiled -- 20 21 3 0 -- 9 9 3 5 -- 20 20 2 1
#include "probe.h"

#define KERNEL(name) static void name(int m, int n, int steps, int w, double *e, double *h, double *psi, const double *b)
#define UPDATE_E()                                                             \
  for (int i = 1; i < m; i++)                                                  \
    for (int j = 1; j < n - 1; j++)                                            \
      e[i * n + j] += 0.4 * (h[i * n + j] - h[i * n + j - 1] + h[(i - 1) * n + j] * h[i * n + j])

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(counted_from_the_wall) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m - 1; i++)
      for (int j = 0; j < n; j++)
        h[i * n + j] += 0.4 * (e[(i + 1) * n + j] - e[i * n + j]);
    for (int k = 0; k < w; k++)
      for (int j = 0; j < n; j++) {
        int i = m - 2 - k;
        psi[k * n + j] = b[k] * psi[k * n + j] + 0.1 * (e[(i + 1) * n + j] - e[i * n + j]);
        h[i * n + j] += psi[k * n + j];
      }
    UPDATE_E();
  }
}

// One array holds both layers of a row, and the sweep tests where it is.
// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(tested_in_the_sweep) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n - 1; j++) {
        double d = e[i * n + j + 1] - e[i * n + j], *row = psi + i * 2 * w;
        if (j < w) {
          row[j] = b[j] * row[j] + 0.1 * d;
          d = 0.9 * d + row[j];
        }
        if (j >= n - 1 - w) {
          int k = j - (n - 1) + 2 * w;
          row[k] = b[k] * row[k] + 0.1 * d;
          d = 0.9 * d + row[k];
        }
        h[i * n + j] += 0.4 * d;
      }
    UPDATE_E();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(constant_thickness) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n - 1; j++) {
        double d = e[i * n + j + 1] - e[i * n + j];
        if (j >= n - 5) {
          psi[i * 4 + n - 2 - j] = b[n - 2 - j] * psi[i * 4 + n - 2 - j] + 0.1 * d;
          d += psi[i * 4 + n - 2 - j];
        }
        h[i * n + j] += 0.4 * d;
      }
    UPDATE_E();
  }
}

// Here `psi` has w columns, and the one loop tests each array's bounds.
// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(different_sizes) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        if (j < n - 1)
          h[i * n + j] += 0.4 * (e[i * n + j + 1] - e[i * n + j]);
        if (j < w)
          psi[i * w + j] += b[j] * e[i * n + j];
      }
    UPDATE_E();
  }
}

int main(int argc, char **argv) {
  void (*all[])(int, int, int, int, double *, double *, double *, const double *) = {
      counted_from_the_wall, tested_in_the_sweep, constant_thickness, different_sizes};
  int m = ARG(1), n = ARG(2), w = ARG(4), thin = (m + n) * (2 * w + 4);
  for (size_t k = 0; k < sizeof all / sizeof *all; k++) {
    double *b = grid(2 * w + 4, 4, 0.5, 1), *psi = grid(thin, 3, 0, 0.1);
    double *e = grid(m * n, 1, 0, 0.1), *h = grid(m * n, 2, 0, 0.1);
    all[k](m, n, ARG(3), w, e, h, psi, b);
    DUMP(e, m * n);
    DUMP(h, m * n);
    DUMP(psi, thin);
  }
}
