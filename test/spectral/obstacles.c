// Loops that look as if a transform would do, and where it would be wrong.
// RUN: stencilc --explain-all %s 2>&1 | FileCheck %s

#define LINE for (int i = 1; i < n - 1; i++)
#define HEAT(a) (0.5 * a[i] + 0.25 * (a[i - 1] + a[i + 1]))
#define SWAP                                                                   \
  double *old = u;                                                             \
  u = v, v = old

void gauss_seidel(int n, int steps, double *u) {
  // CHECK: fft{{.*}}it updates in place
#pragma stencil
  for (int t = 0; t < steps; t++)
    LINE u[i] = HEAT(u);
}

void nonlinear(int n, int steps, double *u, double *v) {
  // CHECK: fft{{.*}}is not linear in the cells
#pragma stencil
  for (int t = 0; t < steps; t++) {
    LINE v[i] = HEAT(u) - u[i] * u[i];
    SWAP;
  }
}

void ghost_from_the_old_level(int n, int steps, double *u, double *v) {
  // CHECK: fft{{.*}}its boundary conditions, corners included, are not Dirichlet
#pragma stencil
  for (int t = 0; t < steps; t++) {
    LINE v[i] = HEAT(u);
    v[0] = u[1];
    SWAP;
  }
}

void corners_left_out(int n, int steps, double (*u)[n], double (*v)[n]) {
  // CHECK: fft{{.*}}corners included
#pragma stencil
  for (int t = 0; t < steps; t++) {
    LINE u[i][0] = u[i][1];
    LINE for (int j = 1; j < n - 1; j++) v[i][j] =
        0.25 * (u[i - 1][j - 1] + u[i - 1][j + 1] + u[i + 1][j - 1] + u[i + 1][j + 1]);
    double(*old)[n] = u;
    u = v, v = old;
  }
}

void source_in_time(int n, int steps, double *u, double *v) {
  // CHECK: fft{{.*}}change with time
#pragma stencil
  for (int t = 0; t < steps; t++) {
    LINE v[i] = HEAT(u) + 1e-6 * t;
    SWAP;
  }
}

void unequal_half_steps(int n, int steps, double *u, double *v) {
  // CHECK: fft{{.*}}its sweeps differ
#pragma stencil
  for (int t = 0; t < steps; t++) {
    LINE v[i] = HEAT(u);
    LINE u[i] = 0.9 * HEAT(v);
  }
}

void stops_on_the_value(int n, double *u, double *v) {
  double most;
  // CHECK: fft{{.*}}is not the largest change
#pragma stencil
  do {
    most = 0;
    LINE {
      v[i] = HEAT(u);
      most = v[i] > most ? v[i] : most;
    }
    SWAP;
  } while (most > 0.1);
}

void wide_between_walls(int n, int steps, double (*u)[n], double (*v)[n]) {
  // CHECK: fft{{.*}}a radius above 1 unless the axis is periodic
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < n - 2; j++)
        v[i][j] = 0.25 * (u[i - 2][j] + u[i + 2][j] + u[i][j - 1] + u[i][j + 1]);
    double(*old)[n] = u;
    u = v, v = old;
  }
}
