// Every operation gives the same bits in vectors of every width as on its own.
// Rows end at unreadable pages, and masked-off points name elements beyond them.
// RUN: for flags in -DSTENCILC_VECTOR_BYTES={16,32,64} -masm=intel --cc=clang; do \
// RUN:   %same-as-plain --exact --strict --strategy=sweep $flags %s -- 7 61 3 -- 5 9 2 -- 4 3 2; \
// RUN: done
// RUN: stencilc --exact %s -o - -- %probe | grep -v '^ *//' | FileCheck %s
// CHECK-DAG: STENCILC_LOAD8(
// CHECK-DAG: STENCILC_STORE8(
// CHECK-DAG: STENCILC_SQRT8(
// CHECK-DAG: STENCILC_SLIDE(4,
#include "guarded.h"
#include <math.h>

#define ARRAY(T, name, low, high) \
  T *name = guarded(m * n * sizeof(T), 1); \
  FILL(name, m * n, __LINE__, low, high)

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3), all = m * n;
  ARRAY(double, u, -1, 1);
  ARRAY(double, v, -1, 1);
  ARRAY(float, f, -1, 1);
  ARRAY(float, g, -1, 1);
  ARRAY(int, k, -9, 9);
  ARRAY(long, q, 0, 1000);
  ARRAY(unsigned char, wet, 0, 4);
  wet[all - 1] = wet[all - 2] = 0;

#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int p = 0; p < all; p++)
      if (wet[p])
        v[p] = u[p] > 0 ? u[p + 2] - sqrt(u[p]) : fmin(u[p + 1], 0.5 * f[p]);
    for (int p = 0; p < all; p++)
      u[p] = fabs(v[p]) < 0.5 && !(k[p] & 1) ? exp(v[p]) - 1 : fmax(-v[p], f[p]) / 3;
  }

#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m; i++)
      for (int j = 1; j < n - 1; j++) {
        int p = i * n + j;
        g[p] = 0.3f * (f[p - 1] + f[p + 1] + f[p - n]) + (j % 3 == 0) * 0.1f + (j == 1 ? i : t);
      }
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        int p = i * n + j;
        f[p] = g[p] * 0.5 + (f[p] < g[p] || k[p] > 3) + (k[p] ? 7 / k[p] : 0);
        q[p] = (q[p] << (k[p] & 3) ^ j) % 1000 + (long)(10 * fabsf(g[p]));
        k[p] = ~k[p] / 2 + (wet[p] >> 1) - (int)(q[p] % 5);
      }
  }
  DUMP(u, all);
  DUMP(v, all);
  DUMP(f, all);
  DUMP(g, all);
  DUMP(k, all);
  DUMP(q, all);
}
