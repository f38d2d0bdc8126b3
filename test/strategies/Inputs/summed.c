// Loops for the tests of STENCILC_SUMMARY.
#include <stdlib.h>

void (*between)(int);

void whole(int n, int steps, int stride, double *u, double *v) {
#pragma stencil no-fast-forward
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * stride + j] = 0.5 * (u[(i - 1) * stride + j] + u[i * stride + j + 1]);
    double *old = u;
    u = v, v = old;
    if (t == 5000)
      exit(0);
  }
}

void divided(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] * u[i + 1];
    between(t);
    for (int i = 1; i < n - 1; i++)
      u[i] = v[i - 1] * v[i + 1];
  }
}

void guarded(int n, int steps, unsigned shift, double *u, double *v) {
#pragma stencil no-fast-forward
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      if (shift > 100)
        exit(0);
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    }
    double *old = u;
    u = v, v = old;
  }
}

void interrupted(int n, int steps, double *u, double *v) {
#pragma stencil no-fast-forward
  for (int t = 0; t < steps; t++) {
    if (t % 50 == 7)
      srand(t);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = 0.5 * (u[(i - 1) * n + j] + u[i * n + j + 1]);
    double *old = u;
    u = v, v = old;
  }
}
