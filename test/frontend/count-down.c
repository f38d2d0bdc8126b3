// A count that runs down while pointers walk up is an ordinary sweep.
// RUN: %same-as-plain --exact --strategy=diamond %s -- 300 -- 3
#include "probe.h"

static void copy(int n, double *to, const double *from) {
  for (; n > 0; n--)
    *to++ = *from++;
}

static void halve(size_t n, double *to, const double *from) {
  while (n--)
    *to++ = 0.5 * *from++;
}

int main(int argc, char **argv) {
  const int n = atoi(argv[1]);
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1), *w = grid(n, 3, 0, 1);
#pragma stencil
  for (int t = 0; t < 30; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.6 * (u[i - 1] + u[i] + u[i + 1]);
    halve(n, w, v);
    copy(n, u, w);
  }
  DUMP(u, n);
}
