// A division that the loop makes only after a test for zero is made nowhere else.
// RUN: %same-as-plain --exact --strategy=sweep --expect=any %s -- 0 0 -- 0 30 -- 40 30
#include "probe.h"

int main(int argc, char **argv) {
  const int n = 100, j = atoi(argv[1]), k = atoi(argv[2]);
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1), *w = grid(n, 3, 0, 1);
#pragma stencil
  for (int t = 0; t < 9; t++)
    if (t % 2 == 0)
      for (int i = 1; i < n - 1; i++)
        v[i] = 0.3 * u[i - 1] + (j ? 90 / j : u[i + 1]);
    else
      for (int i = 1; i < n - 1; i++)
        u[i] = 0.3 * v[i - 1] + (k ? 90 / k : v[i + 1]);
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1; i < n - 9; i++)
      v[i] = 0.3 * u[i - 1] + (j ? w[n / j] : u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1; i < n - 9; i++)
      v[i] = 0.3 * u[i - 1] + (j ? w[i + n / j] : u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1; i < n - 9; i++)
      v[i] = 0.3 * u[i - 1] + (j && u[i] > 0.5 ? w[i / j] : u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1; i < n - 9; i++)
      v[i] = 0.3 * u[i - 1] + (u[i] > 1e9 ? w[i + n % j] : u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n);
}
