// `rect` finds its tiles at run time where no hyperplane holds from step to
// step: for periodic ghost cells, and for a time step that comes from a maximum.
// RUN: %same-as-plain --exact --strategy=rect --threads=1,2,5 %s -- 203 151 7 -- 9 1300 3 -- 2 2 2 | FileCheck %s
// RUN: env STENCILC_TILE=3,2,16 %same-as-plain --strategy=rect --threads=1,3 %s -- 150 70 8 -- 23 31 4
// CHECK-COUNT-3: strategy=rect

// They are chosen unasked for a grid beyond the cache, where no other tiling applies.
// RUN: %same-as-plain --no-fast-forward --threads=2 %s -- 1500 1500 3 | FileCheck %s --check-prefix=UNASKED
// UNASKED-COUNT-2: strategy=rect
#include "probe.h"

#include <math.h>

static int n, m;
#define AT(i, j) ((i) * (m + 2) + (j))

static void wrap(double *a) {
  for (int j = 1; j <= m; j++) {
    a[AT(0, j)] = a[AT(n, j)];
    a[AT(n + 1, j)] = a[AT(1, j)];
  }
  for (int i = 0; i <= n + 1; i++) {
    a[AT(i, 0)] = a[AT(i, m)];
    a[AT(i, m + 1)] = a[AT(i, 1)];
  }
}

static void laplacian(double *to, const double *a) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      to[AT(i, j)] = a[AT(i - 1, j)] + a[AT(i + 1, j)] + a[AT(i, j - 1)] +
                     a[AT(i, j + 1)] - 4 * a[AT(i, j)];
}

static void advance(double *u, double *w, double *rate, double dt) {
  wrap(u);
  laplacian(w, u);
  wrap(w);
  laplacian(rate, w);
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      u[AT(i, j)] -= dt * rate[AT(i, j)] * u[AT(i, j)];
}

int main(int argc, char **argv) {
  n = ARG(1), m = ARG(2);
  int steps = ARG(3), size = (n + 2) * (m + 2);
  double *u = grid(size, 1, 0, 1), *w = grid(size, 2, 0, 1);
  double *rate = grid(size, 3, 0, 1), dt = 0.01, total = 0;
#pragma stencil
  for (int t = 0; t < steps; t++)
    advance(u, w, rate, 0.01);

#pragma stencil
  for (int t = 0; t < steps; t++) {
    advance(u, w, rate, dt);
    double most = 0;
    for (int i = 1; i <= n; i++)
      for (int j = 1; j <= m; j++)
        most = fmax(most, fabs(rate[AT(i, j)]));
    dt = 0.1 / (1 + most);
  }

#pragma stencil
  for (int t = 0; t < steps; t++) {
    total = 0;
    for (int i = 1; i <= n; i++)
      for (int j = 1; j <= m; j++)
        total += u[AT(i, j)];
    advance(u, w, rate, dt);
    dt = 0.01 / (1 + total / size);
  }
  DUMP(u, size);
  DUMP(w, size);
  DUMP_REAL(dt);
}
