// Relaxes div(a grad u) = 0 along a rod of layered materials, with weights of
// fourth-order reach. One of the case studies of Nesterenko et al., PMAM 2022.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 2730000), steps = argument(argc, argv, 3, 32);
  double *u = zeros(n, sizeof *u), *v = zeros(n, sizeof *v);
  double(*a)[n] = zeros(4, sizeof *a);
  for (int i = 0; i < n; i++) {
    double x = (double)i / n, slope = 0.05 * cos(40 * x);
    u[i] = v[i] = x + 0.2 * sin(25 * x) * x * (1 - x) + 0.05 * (i % 3);
    a[0][i] = 0.1 - slope / 4, a[1][i] = 0.4 - slope;
    a[2][i] = 0.4 + slope, a[3][i] = 0.1 + slope / 4;
  }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      v[i] = a[0][i] * u[i - 2] + a[1][i] * u[i - 1] + a[2][i] * u[i + 1] +
             a[3][i] * u[i + 2];
    double *old = u;
    u = v;
    v = old;
  }
  save(argv[1], u, sizeof *u, 1, n, seconds() - start);
}
