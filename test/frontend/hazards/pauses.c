// Host statements before, between and after the sweeps see the right state, and
// may change it.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 300 40 7 -- 300 9 1
#include "probe.h"

static void show(const double *u, int n) { DUMP(u, n); }

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), every = ARG(3);
  double *a = grid(n, 1, 0, 1), *b = grid(n, 2, 0, 1), r = 0.2, time = 0, next = 0.35;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    if (t % 11 == 10)
      show(a, n);
    if (t & 1)
      for (int i = 1; i < n - 1; i++)
        a[i] = b[i] + r * (b[i - 1] - 2 * b[i] + b[i + 1]);
    else
      for (int i = 1; i < n - 1; i++)
        b[i] = a[i] + r * (a[i - 1] - 2 * a[i] + a[i + 1]);
    time += 0.1;
    if (time > next) {
      show(b, n);
      next *= 2, r *= 0.9;
    }
    if (t % every)
      continue;
    show(a, n);
  }
  show(a, n);
  show(b, n);
}
