// A grain of one phase grows into another, by the Allen-Cahn equation. The
// result is the middle plane. One of the case studies of Nesterenko et al.,
// PMAM 2022.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 127), steps = argument(argc, argv, 3, 32);
  double(*u)[n][n] = zeros(n, sizeof *u), (*v)[n][n] = zeros(n, sizeof *v);
  double dx = 1.0 / n, dy = dx, dz = dx, dt = 0.12 * dx * dx;
  double barrier = 0.5 / (dx * dx), drive = 0.2;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        double r = fabs(i * dz - 0.5) + fabs(j * dy - 0.5) + fabs(k * dx - 0.5);
        u[i][j][k] = v[i][j][k] = r < 0.3 ? 0.999 : 0.001;
      }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++) {
          double p = u[i][j][k];
          double curvature =
              (u[i - 1][j][k] - 2 * p + u[i + 1][j][k]) / dz / dz +
              (u[i][j - 1][k] - 2 * p + u[i][j + 1][k]) / dy / dy +
              (u[i][j][k - 1] - 2 * p + u[i][j][k + 1]) / dx / dx;
          v[i][j][k] = p + dt * (curvature +
                                 4 * barrier * p * (1 - p) * (p - 0.5 + drive));
        }
    double(*old)[n][n] = u;
    u = v;
    v = old;
  }
  save(argv[1], u[n / 2], sizeof ***u, n, n, seconds() - start);
}
