// RUN: ulimit -t 5 && stencilc %s -o %t.c 2>&1 | FileCheck %s
// CHECK: too many conditions for their length [analysis-limit]

#define ONCE s = s * 0.99 + (s > u[i - 1] ? u[i] : u[i + 1]);
#define FOUR(X) X X X X

void relax(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      double s = u[i];
      FOUR(FOUR(FOUR(FOUR(FOUR(ONCE ONCE ONCE)))))
      v[i] = s;
    }
    double *old = u;
    u = v, v = old;
  }
}
