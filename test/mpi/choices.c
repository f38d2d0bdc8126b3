// Unless it is forced, a region is spread only where that pays, and data moves
// only when the program can look at it.
// RUN: %same-on-ranks --strict --ranks=2 %s -- STENCILC_SPREAD=auto choose -- move \
// RUN:   -- STENCILC_SPREAD=never STENCILC_SPEEDS=1,x move \
// RUN:   -- STENCILC_VERIFY=1 move | FileCheck %s
//
// Without mpirun it runs as usual, and without --mpi it has no MPI in it.
// RUN: stencil-cc -Xstencilc --mpi %probe -c %s -o %t.o && stencil-cc -Xstencilc --mpi %t.o -o %t
// RUN: env STENCILC_LOG=1 %t move 2>&1 >/dev/null | FileCheck --check-prefix=ALONE %s
// ALONE: ranks=1 not-spread=one-rank
#include "probe.h"
#include <math.h>

#define EACH for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
#define MEAN (0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]))
#define SWAP { double(*old)[n] = u; u = v; v = old; }
#define GRIDS double(*u)[n] = (void *)grid(n * n, 1, 1, 2), (*v)[n] = (void *)grid(n * n, 1, 1, 2)

static void linear(int n, int steps) {
  GRIDS;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    EACH v[i][j] = 0.99 * u[i][j] + 0.01 * MEAN;
    SWAP
  }
  DUMP(u[n / 2], n);
}

static void nonlinear(int n, int steps) {
  GRIDS;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    EACH v[i][j] = MEAN + 0.01 * (2 - u[i][j] * u[i][j]);
    SWAP
  }
  DUMP(u[n / 2], n);
}

static void in_place(int n, int steps) {
  GRIDS;
#pragma stencil exact
  for (int t = 0; t < steps; t++)
    EACH u[i][j] = MEAN;
  DUMP(u[n / 2], n);
}

static void residuals(int n, int steps) {
  GRIDS;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double sum = 0;
    EACH v[i][j] = MEAN, sum += v[i][j] * v[i][j];
    SWAP
    if (t % 10 == 0)
      DUMP_REAL(sum);
  }
  DUMP(u[n / 2], n);
}

static void snapshots(int n, int steps) {
  GRIDS;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    EACH v[i][j] = MEAN;
    SWAP
    if (t % 10 == 9)
      DUMP(u[n - 3], n);
  }
}

// CHECK-LABEL: on 2: {{.*}} choose
// CHECK-NEXT: strategy=fft {{.*}} ranks=1 not-spread=fft
// CHECK-NEXT: strategy=original {{.*}} ranks=1 not-spread=small
// CHECK-NEXT: strategy={{[^o].*}} ranks=1 not-spread=small
// CHECK-NEXT: strategy=partial-diamond {{.*}} ranks=2
// CHECK-NEXT: ranks=1 not-spread=order

// Rank 1 has 50 rows of 100 points in two arrays. They come back once for the
// residuals, and once for each snapshot, and go out only once for both.
// CHECK-LABEL: on 2: move
// CHECK-NEXT: ranks=2 rows=50,50 {{.*}} scattered=[[#OUT:]] gathered=80000{{ |$}}
// CHECK-NEXT: ranks=2 rows=50,50 {{.*}} scattered=[[#OUT]] gathered=320000{{ |$}}

// CHECK-LABEL: on 2: STENCILC_SPREAD=never
// CHECK-NEXT: warning: ignoring STENCILC_SPEEDS=1,x: expected a positive number for each of the 2 ranks
// CHECK-NEXT: ranks=1 not-spread=asked

// CHECK-LABEL: on 2: STENCILC_VERIFY=1
// CHECK-NEXT: verify {{.*}} compared-steps=40
// CHECK-NEXT: ranks=2
int main(int argc, char **argv) {
  if (argv[1][0] == 'c') {
    linear(100, 30000);
    nonlinear(20, 5);
    nonlinear(100, 5);
    nonlinear(400, 1000);
    in_place(400, 100);
  } else {
    residuals(102, 40);
    snapshots(102, 40);
  }
}
