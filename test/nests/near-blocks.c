// Loops that look blocked, but whose blocks overlap, leave gaps or matter.
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s
// RUN: env STENCILC_STRATEGY=sweep %same-as-plain --exact %s -- 67 8 8 --expect=any -- 67 8 9 --expect=any \
// RUN:   | FileCheck %s --check-prefix=LOG
#include "probe.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

// If the short block is not the last, it leaves a gap.
// LOG-LABEL: run 67 8 8
// LOG-NOT: uneven-blocks
// LOG-LABEL: run 67 8 9
// LOG: reason=uneven-blocks
static void short_middle_block(int n, int size, int count, double *u, double *v, int odd) {
#pragma stencil
  for (int t = 0; t < 4; t++)
    for (int b = 0; b < count; b++)
      for (int x = 0; x < (b == odd ? 1 : size); x++)
        v[1 + b * size + x] += u[b * size + x] + u[b * size + x + 2];
}

static void overlapping(int n, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < 4; t++)
    for (int b = 1; b < n - 1; b += 8)
      // CHECK: :[[@LINE+1]]:{{.*}} [loop-form]
      for (int i = b; i < MIN(b + 9, n - 1); i++)
        v[i] += u[i - 1] + u[i + 1];
}

static void uses_the_block(int n, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < 4; t++)
    for (int b = 1; b < n - 1; b += 8)
      // CHECK: :[[@LINE+1]]:{{.*}} [loop-form]
      for (int i = b; i < MIN(b + 8, n - 1); i++)
        v[i] += b * (u[i - 1] + u[i + 1]);
}

static void diagonal_in_place(int n, double *u) {
#pragma stencil
  for (int t = 0; t < 4; t++)
    for (int left = 1; left < n - 1; left += 8)
      for (int i = 1; i < n - 1; i++)
        for (int j = left; j < MIN(left + 8, n - 1); j++)
          // CHECK: :[[@LINE+1]]:{{.*}} chains: {{.*}} [loop-order]
          u[i * n + j] = 0.5 * (u[(i - 1) * n + j + 1] + u[i * n + j]);
}

// Blocks do keep the order of neighbours along an axis.
// CHECK-NOT: loop-order
// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
static void star_in_place(int n, double *u) {
#pragma stencil
  for (int t = 0; t < 4; t++)
    for (int top = 1; top < n - 1; top += 8)
      for (int left = 1; left < n - 1; left += 8)
        for (int i = top; i < MIN(top + 8, n - 1); i++)
          for (int j = left; j < MIN(left + 8, n - 1); j++)
            u[i * n + j] = 0.3 * (u[i * n + j - 1] + u[i * n + j + 1] + u[i * n + j - n]);
}

int main(int argc, char **argv) {
  int n = ARG(1);
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
  short_middle_block(n, ARG(2), ARG(3), u, v, 7);
  overlapping(n, u, v);
  uses_the_block(n, u, v);
  diagonal_in_place(n, u);
  star_in_place(n, u);
  DUMP(u, n * n);
  DUMP(v, n * n);
}
