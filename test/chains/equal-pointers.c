// A chain has a version for each way in which its function is given one array twice.
// RUN: %same-as-plain --exact --expect=any --threads=1,3 %s -- 200 2 0 | FileCheck %s --implicit-check-not=overlap
// RUN: %same-as-plain --exact --expect=any %s -- 200 2 1 | FileCheck %s --check-prefix=SHIFTED
// CHECK-COUNT-6: equal-pointers.c:18 strategy={{sweep|rect}}
// Arrays that merely overlap still fail the guard.
// SHIFTED: reason=overlap
#include "probe.h"

static int n;
static double *rate;
#define SWEEP for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)

static void disturb(double *u) { u[5] += 1; }
static void (*volatile exchange)(double *) = disturb;

static void update(const double *base, double *from, double *to, double h) {
  exchange(from);
  SWEEP rate[i * n + j] = from[(i - 1) * n + j] + from[i * n + j + 1] - 2 * from[i * n + j];
  SWEEP to[i * n + j] = base[i * n + j] + h * rate[i * n + j];
}

static void stage(const double *base, double *from, double *to, double h) {
  update(base, from, to, h / 10);
}

int main(int argc, char **argv) {
  n = ARG(1);
  int steps = ARG(2);
  double *u = grid(n * n + 1, 1, 0, 1), *trial = ARG(3) ? u + 1 : grid(n * n, 2, 0, 1);
  rate = grid(n * n, 3, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    stage(u, u, trial, 1.0 / 3);
    stage(u, trial, trial, 1.0 / 2);
    stage(u, trial, u, 1);
  }
  DUMP(u, n * n);
}
