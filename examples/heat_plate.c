// Heat spreads through a plate from a hot edge and from three hot spots. The
// step is linear with fixed walls, so all the steps can be taken at once.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 1000), steps = argument(argc, argv, 3, 8000);
  double(*u)[n] = zeros(n, sizeof *u), (*v)[n] = zeros(n, sizeof *v);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double y = (double)i / n, x = (double)j / n;
      int in_spot = hypot(x - 0.3, y - 0.35) < 0.1 ||
                    hypot(x - 0.7, y - 0.5) < 0.14 ||
                    hypot(x - 0.35, y - 0.75) < 0.07;
      u[i][j] = v[i][j] = i == 0 || in_spot ? 100 : 20;
    }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = u[i][j] + 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
                                   u[i][j + 1] - 4 * u[i][j]);
    double(*old)[n] = u;
    u = v;
    v = old;
  }
  save(argv[1], u, sizeof **u, n, n, seconds() - start);
}
