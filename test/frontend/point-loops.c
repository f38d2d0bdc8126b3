// Loops within a point, whose lengths are known only at run time.
// RUN: %same-as-plain --exact --expect=tiled --strategy=partial-diamond --threads=2 %s -- 403 7 5 -- 403 4 0
// RUN: stencilc --explain-all -o /dev/null %s -- %probe -DREFUSED 2>&1 | FileCheck %s
#include "probe.h"
#include <errno.h>
#include <math.h>

static const double series[40] = {1, 0.5, 0.25, 0.125, 0.1, 0.05};

// Leaves its loop in three ways.
static double root(double a, int most) {
  double x = 1;
  for (int round = 0; round < most; round++) {
    double step = (x * x * x - a) / (3 * x * x);
    if (fabs(step) < 1e-9)
      return x - step;
    if (a < 0.2)
      break;
    x -= step;
  }
  return -x;
}

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), parts = ARG(3), i, k;
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1), *w = grid(n, 3, 0, 1), change, x;
  // Sub-steps of a reaction, with a Newton iteration in each.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (i = 1; i < n - 1; i++) {
      double a = 0.5 * (u[i - 1] + u[i + 1]), b = w[i];
      for (k = 0; k < parts; k++) {
        x = b;
        do {
          change = (x - b - 0.1 * (a - x * x)) / (1 + 0.2 * x);
          x -= change;
        } while (fabs(change) > 1e-12);
        b = x;
        if (b > 0.9)
          continue;
        a += 0.01 * exp(-b);
      }
      v[i] = a, w[i] = b;
    }
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n);
  DUMP(w, n);
  // A loop that returns, a table's polynomial, and a call that only sets errno.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      double sum = 0, y = u[i];
      int halvings = 0;
      for (int k = parts; k >= 0; k--)
        sum = sum * u[i - 1] + series[k];
      while (y > 0.01) {
        sqrt(y - 0.02);
        y /= 2, halvings++;
      }
      v[i] = 0.2 * (fabs(root(u[i + 1], 10 * parts)) + sum) + 0.01 * halvings;
    }
    double *old = u;
    u = v, v = old;
  }
  DUMP_INT(errno);
  DUMP(u, n);
#ifdef REFUSED
  // A search along the grid may read anywhere.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++) {
      int j = i;
      // CHECK: :[[@LINE+1]]:{{.*}} the number of times that this loop runs is not known
      while (u[j] > 0.5)
        j--;
      u[i] = u[j];
    }
#endif
}
