// Lanes beyond the rows store nothing, stay within the arrays, and leave no flag.
// RUN: for flags in -O3 --cc=clang; do for strategy in sweep diamond; do \
// RUN:   %same-as-plain --exact --strict --strategy=$strategy --tile=4,20,200 $flags %s -- 60 || exit 1; \
// RUN: done; done
// RUN: stencilc --exact %s -o %t.c --kernels=%t.kernels.c -- %probe
// RUN: grep -oE 'IF_OVERRUNS.stencilc_r[0-9]+' %t.kernels.c | FileCheck %s
// CHECK:      r0
// CHECK-NEXT: r1
// CHECK-NOT:  {{.}}
#include "guarded.h"

#define FOR(i, lo, hi) for (int i = lo; i < hi; i++)
#define SWAP(p, q) do { __typeof__(p) spare = p; p = q; q = spare; } while (0)

/// Only the rows' ends divide by zero, unless `inside` is set.
static void run(int m, int n, int inside) {
  const int all = m * m * n;
  GUARDED(double, u, all, 1, 2);
  GUARDED(double, v, all, 1, 2);
  GUARDED(double, d, all, 6, 7);
  GUARDED(float, f, all, 1, 2);
  GUARDED(float, g, all, 1, 2);
  FOR(row, 0, m * m) d[row * n] = d[row * n + n - 1] = 0;
  if (inside)
    d[(m / 2 * m + m / 2) * n + 1] = 0;
  clear_errors();
#define AT(i, j, k) [((i) * m + (j)) * n + (k)]
#pragma stencil
  for (int t = 0; t < 5; t++) {
    FOR(i, 1, m - 1) FOR(j, 1, m - 1) FOR(k, 1, n - 1)
      v AT(i, j, k) = (u AT(i - 1, j, k) + u AT(i + 1, j, k) + u AT(i, j - 1, k) + u AT(i, j + 1, k) +
                       u AT(i, j, k - 1) + u AT(i, j, k + 1)) / d AT(i, j, k);
    SWAP(u, v);
  }
  dump_errors();
  // Its first and last points touch the ends of the arrays.
#pragma stencil
  for (int t = 0; t < 5; t++) {
    FOR(i, 0, m * m) FOR(j, 2, n - 1)
      g[i * n + j] = f[i * n + j - 2] > f[i * n + j + 1] ? 0.5f * (f[i * n + j - 2] + f[i * n + j + 1]) : f[i * n + j + 1];
    SWAP(f, g);
  }
  // It could not run again.
#pragma stencil
  for (int t = 0; t < 5; t++) {
    FOR(i, 1, m * m - 1) FOR(j, 0, n) g[i * n + j] = f[(i - 1) * n + j] + f[(i + 1) * n + j] - g[i * n + j];
    SWAP(f, g);
  }
  dump_errors();
  DUMP_INT(probe_hash(u, all * sizeof *u));
  DUMP_INT(probe_hash(v, all * sizeof *v));
  DUMP_INT(probe_hash(f, all * sizeof *f));
  DUMP_INT(probe_hash(g, all * sizeof *g));
}

int main(int argc, char **argv) {
  for (int n = 14; n < 2 * ARG(1); n += 1 + n / ARG(1) * 6)
    FOR(inside, 0, 2) run(n % 2 ? 21 : 24, n, inside);
}
