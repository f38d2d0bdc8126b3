// A loop whose subscripts wrap round is taken to run over the whole grid, by
// whatever names it has for the ends. Input can make each guess wrong.
// RUN: %same-as-plain --exact --strategy=partial-diamond %s -- 64 0 64 63 --expect=tiled \
// RUN:   -- 64 3 64 31 --expect=original -- 64 0 40 15 --expect=original
#include "probe.h"

static int wrapped(int i, int n) { return (n - 1) * (i < 0) + i * !(i < 0 || i == n); }

static void by_tests(int n, int begin, int end, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < 6; t++) {
    for (int i = begin; i < end; i++)
      u[i] += 0.1 * v[wrapped(i - 1, n)] * v[i];
    for (int i = begin; i < end; i++)
      v[i] -= 0.1 * u[wrapped(i + 1, n)];
  }
}

static void from_one(int n, int first, int last, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < 6; t++) {
    for (int i = first; i <= last; i++)
      v[i] = u[i > 1 ? i - 1 : 1] * u[i < n ? i + 1 : n];
    for (int i = first; i <= last; i++)
      u[i] = 0.5 * v[i] + 0.4;
  }
}

static void by_remainders(int n, int begin, int end, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < 6; t++) {
    for (int i = begin; i < end; i++)
      v[i] = u[(i + n - 1) % n] * u[(i + 1) % n];
    for (int i = begin; i < end; i++)
      u[i] = 0.5 * v[i] + 0.4;
  }
}

static void by_mask(int size, int n, int mask, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < 6; t++) {
    for (int i = 0; i < size; i++)
      v[i] = u[(i - 1 + n) & mask] * u[(i + 1) & mask];
    for (int i = 0; i < size; i++)
      u[i] = 0.5 * v[i] + 0.4;
  }
}

int main(int argc, char **argv) {
  int n = ARG(1), begin = ARG(2), end = ARG(3);
  double *u = grid(n + 1, 1, 0, 1), *v = grid(n + 1, 2, 0, 1);
  by_tests(n, begin, end, u, v);
  from_one(n, ARG(2) + 1, end, u, v);
  by_remainders(n, begin, end, u, v);
  by_mask(ARG(1), n, ARG(4), u, v);
  DUMP(u, n + 1);
  DUMP(v, n + 1);
}
