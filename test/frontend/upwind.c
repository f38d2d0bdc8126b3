// The grid's values may choose a subscript among a few neighbours.
// RUN: %same-as-plain --exact --expect=any --threads=1,3 %s -- 150 9 -- 7 3 \
// RUN:   | FileCheck %s --check-prefix=LOG --implicit-check-not=index-range
// LOG: upwind.c:14 strategy=
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s
#include "probe.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

// The clamp is found even where both ends of the range are unknown.
static void advect(int first, int last, int steps, const double *a, double *u, double *v) {
#pragma stencil
  // CHECK: :[[@LINE+1]]:3: remark: 1-D stencil
  for (int t = 0; t < steps; t++) {
    for (int i = first; i <= last; i++)
      v[i] = 0.5 * (u[i] + u[a[i] > 0 ? i - 1 : MIN(i + 1, last)]);
    for (int i = first; i <= last; i++)
      u[i] = v[i];
  }
}

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
  double *a = grid(n * n, 3, -1, 2), *b = grid(n * n, 4, -1, 2), *width = grid(n, 5, 1, 1);
#pragma stencil
  // CHECK: :[[@LINE+1]]:3: remark: 2-D stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 2; j < n; j++) {
        int far, donor;
        if (a[i * n + j] > 0)
          far = j - 2, donor = j - 1;
        else
          far = MIN(j + 1, n - 1), donor = j;
        int row = i + 1 - 2 * (b[i * n + j] > 0 && u[i * n + j] > 0.2);
        v[i * n + j] = 0.5 * u[row * n + donor] + 0.25 * u[i * n + far] / width[far] + 0.1;
      }
    double *old = u;
    u = v, v = old;
  }
  advect(1, n * n - 1, steps, a, u, v);
  DUMP(u, n * n);

  // Here a value gives the distance too, so the neighbours are not few.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 2; j < n; j++) {
        int donor = a[i * n + j] > 0 ? j - (int)(2 * a[i * n + j]) : j;
        // CHECK: warning: stencil left as written
        v[i * n + j] = 0.5 * u[i * n + donor] + 0.25;
      }
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n * n);
}
