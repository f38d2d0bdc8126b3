// Relaxes div(a grad u) = -rho / epsilon for two charges in a graded medium,
// with weights of fourth-order reach. One of the case studies of Nesterenko et
// al., PMAM 2022.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 632), steps = argument(argc, argv, 3, 256);
  double(*u)[n] = zeros(n, sizeof *u), (*v)[n] = zeros(n, sizeof *v);
  double(*ax)[n] = zeros(n, sizeof *ax), (*ay)[n] = zeros(n, sizeof *ay);
  double(*rho)[n] = zeros(n, sizeof *rho), epsilon = 8.854e-12 * n;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double y = (double)i / n, x = (double)j / n;
      u[i][j] = v[i][j] = 0.1 * x + 1;
      ax[i][j] = 0.01 + 0.08 * y, ay[i][j] = 0.1 - ax[i][j];
      rho[i][j] = 1e-11 * ((hypot(x - 0.35, y - 0.4) < 0.08) -
                           (hypot(x - 0.65, y - 0.6) < 0.08));
    }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < n - 2; j++)
        v[i][j] =
            ax[i][j] *
                (4 * (u[i][j - 1] + u[i][j + 1]) + u[i][j - 2] + u[i][j + 2]) +
            ay[i][j] *
                (4 * (u[i - 1][j] + u[i + 1][j]) + u[i - 2][j] + u[i + 2][j]) +
            rho[i][j] / epsilon;
    double(*old)[n] = u;
    u = v;
    v = old;
  }
  save(argv[1], u, sizeof **u, n, n, seconds() - start);
}
