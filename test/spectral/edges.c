// Every way of writing a boundary condition. The ghost cells start with values
// that do not obey it.
// RUN: %same-as-plain --strategy=fft %s -- 41 34 2001 -- 12 13 1000 | FileCheck %s
// CHECK-NOT: strategy={{[^f]}}
#include "probe.h"
#include <math.h>

#define INTERIOR                                                               \
  for (int i = 1; i < m - 1; i++)                                              \
    for (int j = 1; j < n - 1; j++)
#define STAR(a) (0.96 * a[i][j] + 0.01 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]))
#define BOX(a)                                                                 \
  (STAR(a) + 0.002 * (a[i - 1][j - 1] + a[i - 1][j + 1] + a[i + 1][j - 1] +    \
                      a[i + 1][j + 1] - 4 * a[i][j]))
#define SWAP                                                                   \
  double(*old)[n] = u;                                                         \
  u = v, v = old
#define FORM(name) static void name(int m, int n, int steps, double (*u)[n], double (*v)[n])

FORM(insulated_before) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      u[i][0] = u[i][1], u[i][n - 1] = u[i][n - 3];
    for (int j = 0; j < n; j++)
      u[0][j] = u[2][j], u[m - 1][j] = u[m - 2][j];
    INTERIOR v[i][j] = BOX(u);
    SWAP;
  }
}

FORM(periodic_after) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR v[i][j] = STAR(u) + 0.003 * (u[i][j - 1] - u[i][j]);
    for (int i = 1; i < m - 1; i++)
      v[i][0] = v[i][n - 2], v[i][n - 1] = v[i][1];
    SWAP;
  }
}

FORM(clamped) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        v[i][j] = 0.96 * u[i][j] + 0.01 * (u[i > 0 ? i - 1 : 0][j] + u[i < m - 1 ? i + 1 : i][j] +
                                           u[i][(j + 1) % n] + u[i][(j + n - 1) % n]);
    SWAP;
  }
}

FORM(assigned) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR v[i][j] = BOX(u);
    for (int j = 0; j < n; j++)
      v[0][j] = 3 + 0.1 * j;
    SWAP;
  }
}

FORM(driven_after) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR v[i][j] = BOX(u);
    for (int j = 0; j < n; j++)
      v[0][j] = sin(0.01 * t + j);
    for (int i = 0; i < m; i++)
      v[i][0] = v[i][1];
    SWAP;
  }
}

FORM(driven_before) {
  double time = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      u[i][n - 1] = cos(time) * i;
    INTERIOR v[i][j] = STAR(u);
    INTERIOR u[i][j] = v[i][j];
    time += 0.02;
  }
}

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2);
  void (*forms[])(int, int, int, double(*)[n], double(*)[n]) = {
      insulated_before, periodic_after, clamped, assigned, driven_after, driven_before};
  for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
    double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1);
    forms[form](m, n, ARG(3), (void *)u, (void *)v);
    DUMP(u, m * n);
    DUMP(v, m * n);
  }
}
