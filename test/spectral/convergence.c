// A loop that stops on its largest change stops on the same step, also when
// that is the first, or when the cap on the steps comes sooner.
// RUN: %same-as-plain %s -- 70 1e-8 1000000 --expect=fast -- 70 1e-8 9001 --expect=fast \
// RUN:   -- 70 1e-2 1000000 --expect=fast -- 170 100 1000000 --expect=any
#include "probe.h"
#include <math.h>

#define INTERIOR                                                               \
  for (int i = 1; i < n - 1; i++)                                              \
    for (int j = 1; j < n - 1; j++)
#define MEAN(a) (0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]))
#define FORM(name)                                                             \
  static int name(int n, double limit, int most, double (*u)[n], double (*v)[n])

FORM(tested_first) {
  int sweeps = 0;
  double change = 1e9;
#pragma stencil strategy(fft)
  while (change > limit && sweeps < most) {
    change = 0;
    INTERIOR v[i][j] = MEAN(u);
    INTERIOR {
      change = fmax(change, fabs(u[i][j] - v[i][j]));
      u[i][j] = v[i][j];
    }
    sweeps++;
  }
  DUMP_REAL(1 + change);
  return sweeps;
}

FORM(broken_off_with_ghosts) {
  int t;
#pragma stencil strategy(fft)
  for (t = 0; t < most; t++) {
    double change = 0;
    INTERIOR {
      double move = 0.8 * (MEAN(u) - u[i][j]);
      v[i][j] = u[i][j] + move;
      if (fabs(move) > change)
        change = fabs(move);
    }
    for (int i = 1; i < n - 1; i++)
      v[i][0] = v[i][1];
    double(*old)[n] = u;
    u = v, v = old;
    if (change < limit)
      break;
  }
  return t;
}

FORM(around_an_obstacle) {
  int sweeps = 0;
  double change;
#pragma stencil strategy(chebyshev)
  do {
    change = 0;
    INTERIOR {
      v[i][j] = i > 5 && i < 9 && j > 5 && j < 9 ? u[i][j] : MEAN(u);
      change = fmax(change, fabs(v[i][j] - u[i][j]));
    }
    double(*old)[n] = u;
    u = v, v = old;
  } while (++sweeps < most && change >= limit);
  return sweeps;
}

int main(int argc, char **argv) {
  int n = ARG(1);
  int (*forms[])(int, double, int, double(*)[n], double(*)[n]) = {tested_first, broken_off_with_ghosts, around_an_obstacle};
  for (size_t form = 0; form < sizeof forms / sizeof *forms; form++) {
    double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 1, 0, 1);
    for (int j = 0; j < n; j++)
      u[j] = v[j] = 3;
    int sweeps = forms[form](n, REAL_ARG(2), ARG(3), (void *)u, (void *)v);
    DUMP_INT(sweeps);
    DUMP(u, n * n);
    DUMP(v, n * n);
  }
}
