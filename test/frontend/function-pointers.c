// Calls through pointers that the loop does not change: a version for each
// function that may be there. Any other leaves the loop as written.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- 0 0 0 -- 1 1 0 -- 0 1 1 \
// RUN:   -- 2 0 0 --expect=any | FileCheck %s
// CHECK-NOT: no-kernel
// CHECK: run 2 0 0
// CHECK-NEXT: strategy=original {{.*}} reason=no-kernel
#include "probe.h"
#include <math.h>

enum { N = 3000 };

struct model {
  double (*flux)(double);
  void (*walls)(double *);
};

static double linear(double x) { return 0.5 * x; }
static double burgers(double x) { return 0.5 * x * x; }
static void insulate(double *u) { u[0] = u[1], u[N - 1] = u[N - 2]; }

static void advect(const struct model *m) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = u[i] - 0.4 * (m->flux(u[i]) - (*m->flux)(u[i - 1]));
    if (m->walls != NULL)
      m->walls(v);
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, N);
}

static void left(double *u, double *v) {
  for (int i = 1; i < N; i++)
    v[i] = u[i] * u[i - 1];
}
static void right(double *u, double *v) {
  for (int i = 0; i < N - 1; i++)
    v[i] = u[i] * u[i + 1];
}
static void (*const schemes[])(double *, double *) = {left, right};

static void choose(int scheme) {
  double *u = grid(N, 1, 0.99, 1), *v = grid(N, 2, 0.99, 1);
#pragma stencil
  for (int t = 0; t < 5; t++) {
    schemes[scheme](u, v);
    schemes[scheme](v, u);
  }
  DUMP(u, N);
}

int main(int argc, char **argv) {
  struct model m = {ARG(1) == 2 ? sin : ARG(1) ? burgers : linear, NULL};
  if (ARG(2))
    m.walls = &insulate;
  advect(&m);
  choose(ARG(3));
}
