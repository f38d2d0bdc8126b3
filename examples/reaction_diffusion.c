// Two chemicals react and diffuse by the Gray-Scott model, and grow a maze. The
// step is nonlinear, so every one of them is computed.
#include "example.h"

static double laplacian(int n, double f[n][n], int i, int j) {
  return f[i - 1][j] + f[i + 1][j] + f[i][j - 1] + f[i][j + 1] - 4 * f[i][j];
}

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 512), steps = argument(argc, argv, 3, 8000);
  const double feed = 0.037, decay = 0.06;
  double(*u)[n] = zeros(n, sizeof *u), (*next_u)[n] = zeros(n, sizeof *u);
  double(*v)[n] = zeros(n, sizeof *v), (*next_v)[n] = zeros(n, sizeof *v);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int seeded =
          sin(0.05 * i + 1e-4 * j * j) * sin(0.07 * j + 2e-4 * i * j) > 0.93;
      u[i][j] = next_u[i][j] = seeded ? 0.5 : 1;
      v[i][j] = next_v[i][j] = seeded ? 0.25 : 1e-3;
    }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        double reaction = u[i][j] * v[i][j] * v[i][j];
        next_u[i][j] = u[i][j] + 0.2 * laplacian(n, u, i, j) - reaction +
                       feed * (1 - u[i][j]);
        next_v[i][j] = v[i][j] + 0.1 * laplacian(n, v, i, j) + reaction -
                       (feed + decay) * v[i][j];
      }
    double(*old_u)[n] = u, (*old_v)[n] = v;
    u = next_u, next_u = old_u;
    v = next_v, next_v = old_v;
  }
  save(argv[1], v, sizeof **v, n, n, seconds() - start);
}
