// Tiles do not run beyond the loop's last step if a later one could hang or
// fault. Here it would never leave a loop at a point, divide by zero, or read
// far beyond a table.
//
// RUN: env STENCILC_STRATEGY=rect %same-as-plain --exact --expect=any %s -- 3000 0 -- 3000 1 -- 3000 2
#include "probe.h"

enum { STEPS = 300 };
static double table[4];

static int substep(int n, double *u, double *v, const double *kick,
                   const int *kind) {
  int t;
#pragma stencil
  for (t = 0; t < STEPS; t++) {
    int alarms = 0;
    for (int i = 1; i < n - 1; i++) {
      double x = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
      for (double left = x; left > 0.25; left -= 0.25)
        x *= 0.9999;
      v[i] = x + kick[t];
      alarms += v[i] > 50;
    }
    double *old = u;
    u = v, v = old;
    if (alarms)
      break;
  }
  return t;
}

static int divide(int n, double *u, double *v, const double *kick,
                  const int *kind) {
  int t;
#pragma stencil
  for (t = 0; t < STEPS; t++) {
    int alarms = 0;
    for (int i = 1; i < n - 1; i++) {
      double x = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
      if (u[i] > 50)
        x += 10 / kind[i];
      v[i] = x + kick[t];
      alarms += v[i] > 50;
    }
    double *old = u;
    u = v, v = old;
    if (alarms)
      break;
  }
  return t;
}

static int look_up(int n, double *u, double *v, const double *kick,
                   const int *kind) {
  int t;
#pragma stencil
  for (t = 0; t < STEPS; t++) {
    int alarms = 0;
    for (int i = 1; i < n - 1; i++) {
      double x = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
      if (u[i] > 50)
        x += table[kind[i]];
      v[i] = x + kick[t];
      alarms += v[i] > 50;
    }
    double *old = u;
    u = v, v = old;
    if (alarms)
      break;
  }
  return t;
}

int main(int argc, char **argv) {
  int n = ARG(1), mode = ARG(2);
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1);
  double *kick = calloc(STEPS, sizeof *kick);
  int *kind = calloc(n, sizeof *kind);
  FILL(table, 4, 3, 0, 1);
  kick[37] = 1e30;
  for (int i = 0; i < n; i++)
    kind[i] = mode == 2 ? 1 << 30 : 0;
  int last = mode == 0   ? substep(n, u, v, kick, kind)
             : mode == 1 ? divide(n, u, v, kick, kind)
                         : look_up(n, u, v, kick, kind);
  DUMP_INT(last);
  DUMP(u, n);
  DUMP(v, n);
}
