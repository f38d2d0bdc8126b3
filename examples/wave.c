// Ripples on a membrane, of fourth order in space and second in time. One of
// the case studies of Nesterenko et al., PMAM 2022.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 2364), steps = argument(argc, argv, 3, 128);
  double(*past)[n] = zeros(n, sizeof *past), (*u)[n] = zeros(n, sizeof *u);
  double(*next)[n] = zeros(n, sizeof *next), c2 = 0.25;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double r = hypot((double)j / n - 0.4, (double)i / n - 0.45);
      past[i][j] = u[i][j] = next[i][j] = 1 + cos(80 * r) * exp(-20 * r * r);
    }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < n - 2; j++)
        next[i][j] =
            2 * u[i][j] - past[i][j] +
            c2 * (4.0 / 3 *
                      (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) -
                  1.0 / 12 *
                      (u[i - 2][j] + u[i + 2][j] + u[i][j - 2] + u[i][j + 2]) -
                  5 * u[i][j]);
    double(*old)[n] = past;
    past = u;
    u = next;
    next = old;
  }
  save(argv[1], u, sizeof **u, n, n, seconds() - start);
}
