// Fluxes are inlined wherever their values flow to one sweep alone, even if their
// array is used twice in a step.
// RUN: %same-as-plain %s -- 150 --expect=fft
#include "probe.h"

static void half_steps(int n, double *u, double *v, double *f) {
#pragma stencil strategy(fft)
  for (int t = 0; t < 5000; t++) {
    for (int i = 0; i < n - 1; i++)
      f[i] = 0.25 * (u[i + 1] - u[i]);
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + (f[i] - f[i - 1]);
    for (int i = 0; i < n - 1; i++)
      f[i] = 0.25 * (v[i + 1] - v[i]);
    for (int i = 1; i < n - 1; i++)
      u[i] = v[i] + (f[i] - f[i - 1]);
  }
}

int main(int argc, char **argv) {
  const int n = ARG(1);
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1), *f = grid(n, 3, 0, 1);
  half_steps(n, u, v, f);
  DUMP(u, n); DUMP(v, n); DUMP(f, n);
}
