// One loop for each way of skipping steps. usage: methods NAME POINTS STEPS
#include "probe.h"
#include <math.h>
#include <string.h>

#define LINE for (int i = 1; i < n - 1; i++)
#define PLANE LINE for (int j = 1; j < n - 1; j++)
#define SPACE PLANE for (int k = 1; k < n - 1; k++)
#define SWAP                                                                   \
  __typeof__(u) old = u;                                                       \
  u = v, v = old

static int n, steps;
/// The weights against and with the drift, which runs along the first axis.
static double low = 0.125, high = 0.125;

#define STEP_1D LINE v[i] = 0.75 * u[i] + low * u[i - 1] + high * u[i + 1]
#define STEP_2D                                                                \
  PLANE v[i][j] = 0.5 * u[i][j] + low * u[i - 1][j] + high * u[i + 1][j] +     \
                  0.125 * (u[i][j - 1] + u[i][j + 1])
#define STEP_3D                                                                \
  SPACE v[i][j][k] =                                                           \
      0.25 * u[i][j][k] + low * u[i - 1][j][k] + high * u[i + 1][j][k] +       \
      0.125 *                                                                  \
          (u[i][j - 1][k] + u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1])

static void dirichlet_1d(double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    STEP_1D;
    SWAP;
  }
}

static void dirichlet_2d(double (*u)[n], double (*v)[n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    STEP_2D;
    SWAP;
  }
}

static void dirichlet_3d(double (*u)[n][n], double (*v)[n][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    STEP_3D;
    SWAP;
  }
}

static void time_dependent_1d(double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    STEP_1D;
    v[0] = sin(0.01 * t);
    SWAP;
  }
}

static void time_dependent_2d(double (*u)[n], double (*v)[n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    STEP_2D;
    for (int j = 1; j < n - 1; j++)
      v[0][j] = sin(0.01 * t) * j / n;
    SWAP;
  }
}

static void time_dependent_3d(double (*u)[n][n], double (*v)[n][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    STEP_3D;
    PLANE v[0][i][j] = sin(0.01 * t) * j / n;
    SWAP;
  }
}

static void periodic_2d(double (*u)[n], double (*v)[n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        v[i][j] = 0.5 * u[i][j] + 0.15 * u[(i + n - 1) % n][j] +
                  0.1 * u[(i + 1) % n][j] +
                  0.125 * (u[i][(j + n - 1) % n] + u[i][(j + 1) % n]);
    SWAP;
  }
}

static void wave_2d(double (*u)[n], double (*v)[n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    PLANE v[i][j] =
        u[i][j] - v[i][j] +
        0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    SWAP;
  }
}

static void variable_2d(double (*u)[n], double (*v)[n], double (*c)[n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    PLANE v[i][j] =
        u[i][j] + c[i][j] * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
                             u[i][j + 1] - 4 * u[i][j]);
    SWAP;
  }
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  const char *name = argv[1];
  n = ARG(2), steps = ARG(3);
  const int axes = name[strlen(name) - 2] - '0';
  const size_t count = pow(n, axes);
  void *u = grid(count, 1, 1, 2), *v = grid(count, 1, 1, 2);
  void *c = grid(count, 2, 0.05, 0.25);
  if (strstr(name, "strong"))
    low = 0.15, high = 0.1;
  if (strstr(name, "weak"))
    low += 0.5 / n, high -= 0.5 / n;
  const double start = now();
  if (strstr(name, "periodic"))
    periodic_2d(u, v);
  else if (strstr(name, "wave"))
    wave_2d(u, v);
  else if (strstr(name, "variable"))
    variable_2d(u, v, c);
  else if (strstr(name, "time-dependent"))
    axes == 1   ? time_dependent_1d(u, v)
    : axes == 2 ? time_dependent_2d(u, v)
                : time_dependent_3d(u, v);
  else
    axes == 1   ? dirichlet_1d(u, v)
    : axes == 2 ? dirichlet_2d(u, v)
                : dirichlet_3d(u, v);
  ELAPSED(start);
}
