// Masks and guarded reads are weights that vary from point to point.
// RUN: %same-as-plain --strategy=chebyshev %s -- 41 34 2001 -- 9 8 1000 | FileCheck %s
// CHECK-NOT: strategy={{[^c]}}
#include "probe.h"

#define INTERIOR                                                               \
  for (int i = 1; i < m - 1; i++)                                              \
    for (int j = 1; j < n - 1; j++)
#define STAR(a) (0.96 * a[i][j] + 0.01 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]))
#define SWAP                                                                   \
  double(*old)[n] = u;                                                         \
  u = v, v = old
#define FORM(name)                                                             \
  static void name(int m, int n, int steps, double (*u)[n], double (*v)[n], char (*open)[n])

FORM(chosen) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR v[i][j] = open[i][j] ? STAR(u) : u[i][j];
    SWAP;
  }
}

FORM(unwritten) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR if (open[i][j]) v[i][j] = STAR(u);
    SWAP;
  }
}

FORM(heated) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR v[i][j] = open[i][j] ? STAR(u) : 2.5;
    INTERIOR u[i][j] = v[i][j];
  }
}

FORM(guarded) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 1; j < n - 1; j++) {
        double flow = u[i][j - 1] + u[i][j + 1] - 2 * u[i][j];
        if (i > 0)
          flow += u[i - 1][j] - u[i][j];
        if (i < m - 1)
          flow += u[i + 1][j] - u[i][j];
        v[i][j] = u[i][j] + flow / (50 + open[i][j]);
      }
    SWAP;
  }
}

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2);
  char *open = malloc(m * n);
  FILL(open, m * n, 3, 0.96, 1.96);
  void (*forms[])(int, int, int, double(*)[n], double(*)[n], char(*)[n]) = {chosen, unwritten, heated, guarded};
  for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
    double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1);
    forms[form](m, n, ARG(3), (void *)u, (void *)v, (void *)open);
    DUMP(u, m * n);
    DUMP(v, m * n);
  }
}
