// Output every k steps, on a float grid. The host statement also changes the
// weight once, so a kept plan must be dropped.
// RUN: %same-as-plain --tolerance=2e-5 --strategy=fft %s -- 300 3000 700 -- 300 3000 501
#include "probe.h"

static float rate = 0.25f;

static void snapshot(const float *u, int n, int t) {
  DUMP(u, n);
  if (t > 1200)
    rate = 0.125f;
}

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), every = ARG(3);
  float *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v);
  FILL(u, n, 1, 0, 1);
  FILL(v, n, 2, 0, 1);
#pragma stencil
  for (int t = 1; t <= steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + rate * (u[i - 1] - 2 * u[i] + u[i + 1]);
    float *old = u;
    u = v, v = old;
    if (t % every == 0)
      snapshot(u, n, t);
  }
  DUMP(u, n);
  DUMP(v, n);
}
