// A row buffer with a second name, which must see what each row stores.
// RUN: %same-as-plain --exact --strategy=sweep --expect=any %s -- 40
#include "probe.h"

static void run(int n, double *u, double *v, double *row, double *same) {
#pragma stencil
  for (int t = 0; t < 6; t++) {
    for (int i = 1; i < n - 1; i++) {
      for (int j = 0; j < n; j++)
        row[j] = u[(i - 1) * n + j] + u[(i + 1) * n + j];
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = 0.125 * (row[j - 1] + row[j + 1]) + 0.25 * same[j];
    }
    double *w = u;
    u = v;
    v = w;
  }
}

int main(int argc, char **argv) {
  int n = ARG(1);
  double *u = malloc(n * n * sizeof *u), *v = malloc(n * n * sizeof *v);
  double *row = calloc(n, sizeof *row);
  for (int k = 0; k < n * n; k++)
    u[k] = v[k] = k % 13;
  run(n, u, v, row, row);
  DUMP(u, n * n);
  DUMP(row, n);
}
