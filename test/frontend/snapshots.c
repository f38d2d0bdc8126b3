// What is saved to memory in some steps ends a tile there, however it is indexed.
// RUN: %same-as-plain --exact --strategy=diamond %s
// RUN: stencilc --strict --explain-all %s -- %probe 2>&1 | FileCheck %s --implicit-check-not='divided into chains'
// CHECK-COUNT-4: this limits a tile's depth
#include "probe.h"
#include <string.h>

enum { N = 60, STEPS = 50, EVERY = 12 };

static void sweep(const double *u, double *v) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      v[i * N + j] = 0.25 * (u[i * N + j - 1] + u[i * N + j + 1] + u[i * N + j - N] + u[i * N + j + N]);
}

int main(void) {
  static double trace[STEPS], films[2][STEPS / EVERY + 1][N * N];
  double *u = grid(N * N, 1, 0, 1), *v = grid(N * N, 2, 0, 1), *old;
  int next = 10;
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    sweep(u, v);
    old = u, u = v, v = old;
    if (t % EVERY == 0)
      trace[t / EVERY] = u[N + 5];
  }
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    sweep(u, v);
    old = u, u = v, v = old;
    if (t % EVERY == 0)
      trace[next++] = u[N + 5];
  }
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    sweep(u, v);
    old = u, u = v, v = old;
    if (t % EVERY == 0)
      memcpy(films[0][t / EVERY], u, sizeof films[0][0]);
  }
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    sweep(u, v);
    old = u, u = v, v = old;
    if (t % EVERY == 0)
      for (int p = 0; p < N * N; p++)
        films[1][t / EVERY][p] = u[p];
  }
  DUMP(u, N * N);
  DUMP(trace, STEPS);
  DUMP((double *)films, sizeof films / sizeof(double));
}
