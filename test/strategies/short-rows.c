// Rows of every length up to several vectors give the source's bits and flags,
// and nothing beyond them is touched.
// RUN: for flags in -O3 -mno-avx512f -march=x86-64 --cc=clang; do \
// RUN:   %same-as-plain --exact --strict --strategy=sweep $flags %s -- 100 || exit 1; \
// RUN: done
// RUN: stencilc --exact %s -o - -- %probe | grep -v '^ *//' | FileCheck %s
// CHECK-LABEL: stage0_short(
// CHECK:       #if STENCILC_LEAST_MASKED <= 8
// CHECK:       in_row = STENCILC_FIRST_LANES(vi64, hi1 - lo1);
// CHECK:       STENCILC_STORE8({{.*}}, in_row);
// CHECK:       x1 = stencilc_min(next, last);
// CHECK-LABEL: stage0(
// CHECK:       stage0_short(block, work);
// CHECK-LABEL: stage1_short(
// CHECK:       pending[0] =
// A reduction's rows end in a partial vector.
// CHECK-LABEL: stage3_reduce(
// CHECK:       STENCILC_FIRST_LANES(
#include "guarded.h"

static void run(int m, int n, int steps) {
  int all = m * n;
  GUARDED(double, u, all, 1, 2);
  GUARDED(double, v, all, 1, 2);
  GUARDED(float, f, all, 1, 2);
  GUARDED(unsigned char, c, all, 0, 256);
  GUARDED(int, k, all, 1, 9);
  int least = 0, total = 0;
  clear_errors();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    // A zero in an idle lane would raise a flag.
    for (int i = 1; i < m; i++)
      for (int j = 0; j < n; j++)
        v[i * n + j] = u[(i - 1) * n + j] / u[i * n + j] + 0.01 * j;
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        f[i * n + j] += 0.5f / f[i * n + j] + k[i * n + (j > 0 ? j - 1 : 0)];
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        if (c[i * n + j] & 1)
          c[i * n + j] += 2 + t;
    least = 1000, total = 0;
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        u[i * n + j] = 0.5 * u[i * n + j] + 1 / v[i * n + j];
        total += 1 + 100 / k[i * n + j];
        if (k[i * n + j] + t < least)
          least = k[i * n + j] + t;
      }
  }
  dump_errors();
  DUMP_INT(least); DUMP_INT(total);
  DUMP(u, all); DUMP(f, all); DUMP(c, all);
}

int main(int argc, char **argv) {
  for (int n = 1; n <= ARG(1); n++)
    run(29 + n % 3, n, 3);
}
