// Three steps in registers give the source's bits and flags, in both arrays.
// RUN: for flags in -O3 -mno-avx512f -march=x86-64 --cc=clang; do \
// RUN:   for tile in 0,0 5,200 23,1000; do \
// RUN:     STENCILC_TILE=$tile %same-as-plain --exact --strict --strategy=packed $flags --threads=1,3 %s -- 3001 || exit 1; \
// RUN:   done; \
// RUN: done
// RUN: stencilc --exact %s -o %t.c --kernels=%t.kernels.c -- %probe
// RUN: grep -oE 'composed = stencilc_r[0-9]+' %t.kernels.c | FileCheck %s
// CHECK:      r0
// CHECK-NEXT: r1
// CHECK-NEXT: r2
// CHECK-NOT:  {{.}}
#include "guarded.h"

#define SWAP(p, q) do { __typeof__(p) spare = p; p = q; q = spare; } while (0)

static void run(int n, int steps) {
  GUARDED(double, u, n, 1, 2);
  GUARDED(double, v, n, 1, 2);
  GUARDED(float, f, n, 1, 2);
  GUARDED(float, g, n, 1, 2);
  GUARDED(float, k, n, 0.1, 0.2);
  clear_errors();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.4999 * (u[i - 1] + u[i + 1]);
    SWAP(u, v);
  }
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      g[i] = f[i] + k[i + 1] * (f[i - 2] - f[i]) + k[i] * (f[i + 1] - f[i]) * f[i + 2] * 0.1f;
    SWAP(f, g);
  }
  dump_errors();
  // It overflows within the steps that are not stored.
  u[n / 2] = 1e307;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      v[i] = 3 * u[i] + u[i - 1];
    SWAP(u, v);
  }
  dump_errors();
  // These two depend on the step, and on the one before the last.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      g[i] = 0.5f * (f[i - 1] + f[i + 1]) + t;
    SWAP(f, g);
  }
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      g[i] = f[i - 1] + f[i + 1] - g[i];
    SWAP(f, g);
  }
  DUMP_INT(probe_hash(u, n * sizeof *u));
  DUMP_INT(probe_hash(v, n * sizeof *v));
  DUMP_INT(probe_hash(f, n * sizeof *f));
  DUMP_INT(probe_hash(g, n * sizeof *g));
}

int main(int argc, char **argv) {
  for (int steps = 2; steps < 50; steps += 1 + steps / 9)
    run(ARG(1) + steps, steps);
}
