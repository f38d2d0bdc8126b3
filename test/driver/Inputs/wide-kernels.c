#include "probe.h"

int main(int argc, char **argv) {
#ifdef OLD_PROCESSOR
  extern struct { unsigned vendor, type, subtype, features; } __cpu_model;
  __cpu_model.features = 0;
#endif
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 1, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        int c = i * n + j;
        v[c] = 0.6 * u[c] + 0.1 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n]) - 1e-3 * u[c] * u[c];
      }
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, m * n);
}
