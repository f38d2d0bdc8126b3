// Heat in a block whose conductivity differs from point to point and from axis
// to axis. The result is its middle plane. One of the case studies of
// Nesterenko et al., PMAM 2022.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 126), steps = argument(argc, argv, 3, 64);
  double(*u)[n][n] = zeros(n, sizeof *u), (*v)[n][n] = zeros(n, sizeof *v);
  double(*a)[n][n][n] = zeros(3, sizeof *a);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        double z = (double)i / n, y = (double)j / n, x = (double)k / n;
        u[i][j][k] = v[i][j][k] =
            hypot(hypot(x - 0.5, y - 0.5), z - 0.5) < 0.25 ? 100 : 20;
        a[0][i][j][k] = 0.1, a[1][i][j][k] = 0.19 * x, a[2][i][j][k] = 0.19 * y;
      }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = u[i][j][k] +
                       a[0][i][j][k] *
                           (u[i - 1][j][k] - 2 * u[i][j][k] + u[i + 1][j][k]) +
                       a[1][i][j][k] *
                           (u[i][j - 1][k] - 2 * u[i][j][k] + u[i][j + 1][k]) +
                       a[2][i][j][k] *
                           (u[i][j][k - 1] - 2 * u[i][j][k] + u[i][j][k + 1]);
    double(*old)[n][n] = u;
    u = v;
    v = old;
  }
  save(argv[1], u[n / 2], sizeof ***u, n, n, seconds() - start);
}
