#include "probe.h"

static double *u, *v, rate;
static int n, calls;

void solver_start(int size) {
  n = size, rate = 0.2;
  u = grid(n, 3, 0, 1), v = grid(n, 4, 0, 1);
}

void solver_step(void) {
  for (int i = 1; i < n - 1; i++)
    v[i] = u[i] + rate * (u[i - 1] - 2 * u[i] + u[i + 1]);
  double *old = u; u = v; v = old;
  calls++;
}

void solver_report(void) {
  DUMP_INT(calls);
  DUMP(u, n);
  DUMP(v, n);
}
