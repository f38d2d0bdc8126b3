// Two calls of one sweep are independent, but output looks between them.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 100
// RUN: %same-as-plain --exact --strategy=rect %s -- 100
#include "probe.h"

static void sweep(int n, const double *u, double *v) {
  for (int i = 1; i < n - 1; i++)
    v[i] = 0.25 * (u[i - 1] + u[i + 1]) + 0.5 * v[i];
}

int main(int argc, char **argv) {
  int n = ARG(1);
  double *a = grid(n, 1, 0, 1), *b = grid(n, 2, 0, 1);
  double *c = grid(n, 3, 0, 1), *d = grid(n, 4, 0, 1);
#pragma stencil
  for (int t = 0; t < 6; t++) {
    sweep(n, a, b);
    printf("= probe %a\n", d[7]);
    sweep(n, c, d);
    sweep(n, b, a);
    sweep(n, d, c);
  }
  DUMP(a, n);
  DUMP(c, n);
}
