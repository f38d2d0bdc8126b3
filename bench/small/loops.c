// The loops that main.c times. They are built twice, as the list LOOPS.
#include "loops.h"

static void heat1d(int n, int steps, const struct grids *g) {
  double *u = g->u, *v = g->v;
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
}

static void heat2d(int n, int steps, const struct grids *g) {
  double *u = g->u, *v = g->v;
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = 0.5 * u[i * n + j] +
                       0.125 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                                u[i * n + j - 1] + u[i * n + j + 1]);
    double *old = u;
    u = v, v = old;
  }
}

static void heat3d(int n, int steps, const struct grids *g) {
  double(*u)[n][n] = (void *)g->u, (*v)[n][n] = (void *)g->v;
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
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
static void reaction1d(int n, int steps, const struct grids *g) {
  double *u = g->u, *v = g->v;
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      v[i] =
          0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]) + 0.01 * u[i] * (1 - u[i]);
    double *old = u;
    u = v, v = old;
  }
}

static void rows2d(int n, int steps, const struct grids *g) {
  double **u = g->u_rows, **v = g->v_rows;
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.5 * u[i][j] + 0.125 * (u[i - 1][j] + u[i + 1][j] +
                                           u[i][j - 1] + u[i][j + 1]);
    double **old = u;
    u = v, v = old;
  }
}

static void rows3d_each_step(int n, int steps, const struct grids *g) {
  double ***u = g->u_rows, ***v = g->v_rows;
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] =
              0.25 * u[i][j][k] +
              0.125 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                       u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    double ***old = u;
    u = v, v = old;
    exchange(u);
  }
}

static void find_fluxes(int n, const double *u, double *across, double *down) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n - 1; j++)
      across[i * n + j] =
          0.1 * u[i * n + j] * (u[i * n + j + 1] - u[i * n + j]);
#pragma omp parallel for
  for (int i = 0; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      down[i * n + j] =
          0.1 * u[i * n + j] * (u[(i + 1) * n + j] - u[i * n + j]);
}

static void add_fluxes(int n, double *u, const double *across,
                       const double *down) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      u[i * n + j] += across[i * n + j] - across[i * n + j - 1] +
                      down[i * n + j] - down[(i - 1) * n + j];
}

static void fluxes2d(int n, int steps, const struct grids *g) {
  double *u = g->u, *across = g->across, *down = g->down;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    find_fluxes(n, u, across, down);
    add_fluxes(n, u, across, down);
  }
}

static void fluxes2d_each_step(int n, int steps, const struct grids *g) {
  double *u = g->u, *across = g->across, *down = g->down;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    find_fluxes(n, u, across, down);
    add_fluxes(n, u, across, down);
    exchange(u);
  }
}

// Its two chains of sweeps are regions of their own.
static void two_half_steps(int n, double *u, double *across, double *down) {
  find_fluxes(n, u, across, down);
  add_fluxes(n, u, across, down);
  exchange(u);
  find_fluxes(n, u, across, down);
  add_fluxes(n, u, across, down);
  exchange(u);
}

static void chains2d(int n, int steps, const struct grids *g) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    two_half_steps(n, g->u, g->across, g->down);
}

const struct loop LOOPS[LOOP_COUNT] = {
    {"heat1d", 1, heat1d},
    {"heat2d", 2, heat2d},
    {"heat3d", 3, heat3d},
    {"reaction1d", 1, reaction1d},
    {"rows2d", 2, rows2d, .has_tables = 1},
    {"rows3d_each_step", 3, rows3d_each_step, .has_tables = 1,
     .entries_in_step = 1},
    {"fluxes2d", 2, fluxes2d},
    {"fluxes2d_each_step", 2, fluxes2d_each_step, .entries_in_step = 1},
    {"chains2d", 2, chains2d, .entries_in_step = 2}};
