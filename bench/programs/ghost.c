// Insulated walls written as ghost updates, corners included, before a
// nonlinear 9-point sweep.
#include "probe.h"

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double *a = grid(m * n, 1, 0, 1), *b = grid(m * n, 2, 0, 1);
#define A(i, j) a[(i) * n + (j)]
  double start = now();
#pragma stencil
  for (int t = 0; t != steps; t += 1) {
    for (int i = 1; i < m - 1; i++)
      A(i, 0) = A(i, 1), A(i, n - 1) = A(i, n - 2);
    for (int j = 0; j < n; j++)
      A(0, j) = A(1, j), A(m - 1, j) = A(m - 2, j);
#pragma omp parallel for
    for (int i = 1; i < m - 1; i++)
#pragma omp simd
      for (int j = 1; j < n - 1; j++) {
        double corners = A(i - 1, j - 1) + A(i - 1, j + 1) + A(i + 1, j - 1) +
                         A(i + 1, j + 1);
        double sides = A(i - 1, j) + A(i + 1, j) + A(i, j - 1) + A(i, j + 1);
        b[i * n + j] =
            0.1 * sides + 0.05 * corners + A(i, j) * (0.45 - 0.1 * A(i, j));
      }
    double *old = a;
    a = b, b = old;
  }
  ELAPSED(start);
  DUMP(a, m * n);
  DUMP(b, m * n);
}
