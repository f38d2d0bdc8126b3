// A step of 200 stages, 100 arrays and 20 reductions is one region, and is tiled
// within the step and across steps.
// RUN: env STENCILC_TILE=2,4,0 %same-as-plain -O1 --strategy=rect --threads=1,3 %s -- 150 20 5 | FileCheck %s
// CHECK:     long-step.c:[[#]] strategy=rect {{.*}} steps=5
// CHECK-NOT: strategy={{sweep|original}}
#include "probe.h"

#define AT(k, i, j) a[k][(i) * m + (j)]

// Array k + 1 is smoothed from array k, whose first row wraps round.
#define ROUND(k)                                                               \
  for (int j = 0; j < m; j++)                                                  \
    AT(k, 0, j) = AT(k, n - 2, j);                                             \
  for (int i = 1; i < n - 1; i++)                                              \
    for (int j = 0; j < m; j++)                                                \
      AT((k + 1) % 100, i, j) = 0.5 * AT(k, i - 1, j) + 0.5 * AT(k, i + 1, j);
#define FIVE_ROUNDS(k)                                                         \
  ROUND(5 * k) ROUND(5 * k + 1) ROUND(5 * k + 2) ROUND(5 * k + 3)              \
  ROUND(5 * k + 4)                                                             \
  total[k] = 0;                                                                \
  for (int i = 1; i < n - 1; i++)                                              \
    for (int j = 0; j < m; j++)                                                \
      total[k] += AT(5 * k + 4, i, j);
#define QUARTER(k)                                                             \
  FIVE_ROUNDS((k)) FIVE_ROUNDS((k + 1)) FIVE_ROUNDS((k + 2))                   \
  FIVE_ROUNDS((k + 3)) FIVE_ROUNDS((k + 4))

int main(int argc, char **argv) {
  const int n = ARG(1), m = ARG(2), steps = ARG(3);
  double *a[100], total[20];
  for (int k = 0; k < 100; k++)
    a[k] = grid(n * m, k, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    QUARTER(0) QUARTER(5) QUARTER(10) QUARTER(15)
  }
  for (int k = 0; k < 20; k++)
    DUMP_REAL(total[k]);
  DUMP(a[0], n * m);
  DUMP(a[57], n * m);
}
