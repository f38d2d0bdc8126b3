// The loops that main.c times. They are built twice, as the list LOOPS.
#include "loops.h"

static void heat1d(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
}

static void heat2d(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = 0.5 * u[i * n + j] +
                       0.125 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                                u[i * n + j - 1] + u[i * n + j + 1]);
    double *old = u;
    u = v, v = old;
  }
}

static void heat3d(int n, int steps, double *first, double *second) {
  double(*u)[n][n] = (void *)first, (*v)[n][n] = (void *)second;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] =
              0.25 * u[i][j][k] +
              0.125 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                       u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    double(*old)[n][n] = u;
    u = v, v = old;
  }
}

// No step of this one can be skipped.
static void reaction1d(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] =
          0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]) + 0.01 * u[i] * (1 - u[i]);
    double *old = u;
    u = v, v = old;
  }
}

const struct loop LOOPS[LOOP_COUNT] = {{"heat1d", 1, heat1d},
                                       {"heat2d", 2, heat2d},
                                       {"heat3d", 3, heat3d},
                                       {"reaction1d", 1, reaction1d}};
