// Sources, receivers, sponges and colours among the sweeps.
// RUN: %same-as-plain --exact --expect=optimized %s -- 90 103 9
#include "probe.h"

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3), source = ARG(1) / 2 * n + 7, width = ARG(3);
  int rows[3] = {4, 9, m - 5}, columns[3] = {n - 3, 8, 8}, count = argc - 1;
  double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1);
  double *wavelet = grid(steps, 3, 0, 1), *traces = grid(count * steps, 4, 0, 1);
  double *probe = grid(steps, 5, 0, 1), *damp = grid(width, 6, 0.9, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = 0.25 * (u[i * n + j - 1] + u[i * n + j + 1] + u[i * n + j - n] + u[i * n + j + n]);
    if (t < 5)
      v[source] += wavelet[t];
    for (int r = 0; r < count; r++)
      traces[r * steps + t] = v[rows[r] * n + columns[r]];
    probe[t] = v[source + n];
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, m * n);
  DUMP(traces, count * steps);
  DUMP(probe, steps);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < m - 1; i++)
        for (int j = (i + colour) % 2 ? 1 : 2; j < n - 1; j += 2)
          u[i * n + j] = 0.25 * (u[i * n + j - 1] + u[i * n + j + 1] + u[i * n + j - n] + u[i * n + j + n]);
    for (int i = 0; i < width; i++)
      for (int j = 0; j < n; j++) {
        u[i * n + j] *= damp[i];
        u[(m - 1 - i) * n + j] *= damp[i];
      }
  }
  DUMP(u, m * n);
}
