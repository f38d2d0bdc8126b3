// Time may index a table that has an array for each step.
// RUN: env STENCILC_STRATEGY=diamond %same-as-plain --exact --expect=any %s \
// RUN:   -- 0 300 23 99 -- 1 40 9 99 -- 2 300 23 99 -- 0 300 23 2 -- 0 300 0 99 \
// RUN:   | FileCheck %s
// CHECK: run 0 300 23 99
// CHECK-NEXT: strategy=diamond
// CHECK: run 1 40 9 99
// CHECK-NEXT: strategy=diamond
// CHECK: run 2 300 23 99
// CHECK-NEXT: strategy=diamond
// Entries that share an array are found at run time.
// CHECK: run 0 300 23 2
// CHECK-NEXT: strategy=original {{.*}}overlap
#include "probe.h"

static void wave(int n, int steps, double **u) {
#pragma stencil
  for (int t = 1; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      u[t + 1][i] = u[t][i] - u[t - 1][i] + 0.4 * (u[t][i - 1] + u[t][i + 1]);
}

static void plate(int n, int steps, double ***u) {
#pragma stencil
  for (int t = 1; t <= steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[t][i][j] = 0.3 * (u[t - 1][i - 1][j] + u[t - 1][i + 1][j] + u[t - 1][i][j + 1]);
}

static void backwards(int n, int steps, double **u) {
#pragma stencil
  for (int t = steps; t > 0; t--) {
    const double *later = u[t];
    double *now = u[t - 1];
    now[0] = 0.01 * t;
    for (int i = 1; i < n - 1; i++)
      now[i] = 0.5 * (later[i - 1] + later[i + 1]);
    printf("%a\n", now[3]);
  }
}

int main(int argc, char **argv) {
  int form = ARG(1), n = ARG(2), steps = ARG(3), distinct = ARG(4);
  int cells = form == 1 ? n * n : n;
  double **u = malloc((steps + 1) * sizeof *u), ***rows = malloc((steps + 1) * sizeof *rows);
  for (int t = 0; t <= steps; t++) {
    u[t] = t < distinct ? grid(cells + t % 3, t, 0, 1) : u[t - distinct];
    rows[t] = malloc(n * sizeof **rows);
    for (int i = 0; form == 1 && i < n; i++)
      rows[t][i] = u[t] + (i + t) % n * n;
  }
  if (form == 0)
    wave(n, steps, u);
  else if (form == 1)
    plate(n, steps, rows);
  else
    backwards(n, steps, u);
  for (int t = 0; t <= steps; t++)
    DUMP(u[t], cells);
}
